# shellcheck shell=bash
# The operator's image, as files on the mirror at the paths that a registry serves them under.
# Its layers are not compressed, because every machine that pulls them shares the host's processors.

OPERATOR_IMAGE=registry.lab/slipway:dev
REPOSITORY=$LAB/mirror/v2/slipway

# name_blob FILE: renames it after its digest.
name_blob() { mv "$1" "${1%/*}/sha256:$(openssl dgst -sha256 -r "$1" | cut -c1-64)"; }

# pack_libraries DIR JAR...: makes a layer of those files of the lab's copy of the operator.
pack_libraries() {
  mkdir -p "$1"
  tar -cf "$1/layer" -C "$LAB/dist/slipway/lib" --owner=0 --group=0 --mode=644 --mtime=@0 --transform 's|^|app/|' "${@:2}"
  name_blob "$1/layer"
}

fill_java_layer() {
  mkdir -p "$1"
  tar -xf "$JAVA_IMAGE/java.tar" -C "$1" layer.tar
  name_blob "$1/layer.tar"
}

# descriptor TYPE BLOB
descriptor() {
  printf '{"mediaType":"application/vnd.oci.image.%s","digest":"%s","size":%s}\n' "$1" "${2##*/}" "$(stat -c %s "$2")"
}

# image_config LAYER...: as Jib writes it, with the JVM's flags from the same place.
image_config() {
  sed -n 's|.*<jvmFlag>\(.*\)</jvmFlag>|\1|p' "$ROOT/operator/pom.xml" | jq -Rn --arg arch "$ARCH" '{
    architecture: $arch, os: "linux", rootfs: {type: "layers", diff_ids: $ARGS.positional},
    config: {User: "65532:65532", Env: ["PATH=/bin", "MALLOC_ARENA_MAX=2"], Entrypoint: ["java", inputs, "-jar", "/app/slipway.jar"]}
  }' --args "${@##*/}"
}

# Points the tag at the lab's copy of the operator. Only the last layer changes with the code.
publish_image() (
  flock 4
  local libraries entry layer layers work=$LAB/image
  need_java_image
  cached "${JAVA_IMAGE##*/}-layer" fill_java_layer
  mapfile -t libraries < <(cd "$LAB/dist/slipway/lib" && printf '%s\n' *.jar | grep -vx slipway.jar)
  entry=image-libraries-$({
    (cd "$LAB/dist/slipway/lib" && cksum "${libraries[@]}")
    declare -f pack_libraries
  } | digest)
  cached "$entry" pack_libraries "${libraries[@]}"
  rm -rf "$work"
  pack_libraries "$work/code" slipway.jar
  layers=({"$JAVA_IMAGE-layer","$CACHE/$entry","$work/code"}/sha256:*)
  image_config "${layers[@]}" >"$work/config"
  name_blob "$work/config"
  for layer in "${layers[@]}"; do descriptor layer.v1.tar "$layer"; done |
    jq -s --argjson config "$(descriptor config.v1+json "$work"/sha256:*)" \
      '{schemaVersion: 2, mediaType: "application/vnd.oci.image.manifest.v1+json", config: $config, layers: .}' >"$work/dev"
  mkdir -p "$REPOSITORY"/{blobs,manifests}
  cp --symbolic-link --force "${layers[@]:0:2}" "$REPOSITORY/blobs"
  mv "${layers[2]}" "$work"/sha256:* "$REPOSITORY/blobs"
  cp "$work/dev" "$REPOSITORY/manifests/new"
  name_blob "$REPOSITORY/manifests/new"
  mv "$work/dev" "$REPOSITORY/manifests"
) 4>"$LAB/image.lock"

# with_registry FILE: prints that NodeClass, with the setting that leads its machines to the image.
with_registry() {
  sed "/^#/d; /^  containerd:/a\\    registries: [{host: ${OPERATOR_IMAGE%/*}, mirrors: [\"http://$GATEWAY:7080/mirror\"]}]" "$1"
}
