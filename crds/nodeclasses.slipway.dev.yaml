# Generated from the Java types by ./dev generate. Do not edit.
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "nodeclasses.slipway.dev"
spec:
  group: "slipway.dev"
  names:
    kind: "NodeClass"
    categories:
    - "slipway"
    plural: "nodeclasses"
    shortNames:
    - "swnc"
    singular: "nodeclass"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: "Ready"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "Reason"
      priority: 0
      type: "string"
    - jsonPath: ".status.resolved.image.id"
      name: "Image"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: "Message"
      priority: 1
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "How a machine is made: cloud, image, OS, kubelet and files. Its status says whether it is usable."
        properties:
          spec:
            description: "How machines of this class are made."
            properties:
              aws:
                description: "Launch on Amazon EC2. Set exactly one of aws, gce and azure."
                properties:
                  image:
                    description: "The AMI to boot: by id, by ssmParameter, or by owner and name."
                    properties:
                      id:
                        description: "An AMI ID."
                        maxLength: 64
                        minLength: 1
                        type: "string"
                      name:
                        description: "The image's name, where * and ? are wildcards. The newest match is taken."
                        maxLength: 255
                        minLength: 1
                        type: "string"
                      owner:
                        description: "The account that owns the image: its number, self or amazon."
                        maxLength: 64
                        minLength: 1
                        type: "string"
                      ssmParameter:
                        description: "An SSM parameter whose value is an AMI ID."
                        maxLength: 2048
                        minLength: 1
                        type: "string"
                    type: "object"
                    x-kubernetes-validations:
                    - message: "set exactly one of id, ssmParameter and name"
                      rule: "[has(self.id), has(self.ssmParameter), has(self.name)].filter(given, given).size() == 1"
                    - message: "set owner and name together: anybody can publish an image under any name"
                      rule: "has(self.owner) == has(self.name)"
                  instanceProfile:
                    description: "The name or ARN of the instances' IAM instance profile."
                    maxLength: 2048
                    minLength: 1
                    type: "string"
                  region:
                    description: "The region, such as eu-west-1."
                    maxLength: 32
                    pattern: "^[a-z]{2,4}(-[a-z]+)+-[0-9]+$"
                    type: "string"
                  securityGroups:
                    description: "The instances' security groups."
                    properties:
                      ids:
                        description: "Select by ID."
                        items:
                          type: "string"
                        maxItems: 50
                        type: "array"
                      tags:
                        additionalProperties:
                          type: "string"
                        description: "Select whatever has all of these tags."
                        maxProperties: 20
                        type: "object"
                    type: "object"
                    x-kubernetes-validations:
                    - message: "set exactly one of ids and tags"
                      rule: "(has(self.ids) && size(self.ids) > 0) != (has(self.tags) && size(self.tags) > 0)"
                  subnets:
                    description: "The subnets to launch in. They decide the zones, and must share a VPC."
                    properties:
                      ids:
                        description: "Select by ID."
                        items:
                          type: "string"
                        maxItems: 50
                        type: "array"
                      tags:
                        additionalProperties:
                          type: "string"
                        description: "Select whatever has all of these tags."
                        maxProperties: 20
                        type: "object"
                    type: "object"
                    x-kubernetes-validations:
                    - message: "set exactly one of ids and tags"
                      rule: "(has(self.ids) && size(self.ids) > 0) != (has(self.tags) && size(self.tags) > 0)"
                required:
                - "image"
                - "region"
                - "securityGroups"
                - "subnets"
                type: "object"
              azure:
                description: "Reserved for Azure. This release has no provider for it: the class stalls."
                properties:
                  location:
                    description: "The location, such as westeurope."
                    type: "string"
                  resourceGroup:
                    description: "The resource group."
                    type: "string"
                  subscriptionID:
                    description: "The subscription's ID."
                    type: "string"
                type: "object"
              bootstrapFormat:
                description: "The format of the user data. Follows os when left out."
                enum:
                - "CloudInit"
                type: "string"
              capacityType:
                description: "OnDemand (the default), Spot, or SpotFirst, which falls back to on-demand. A Machine may override it."
                enum:
                - "OnDemand"
                - "Spot"
                - "SpotFirst"
                type: "string"
              containerd:
                description: "containerd's settings."
                properties:
                  config:
                    description: "Any config.toml settings, as an object. They are merged over Slipway's own."
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  sandboxImage:
                    description: "The pause image. Defaults to containerd's own."
                    maxLength: 512
                    minLength: 1
                    type: "string"
                type: "object"
              downloads:
                description: "Where a machine gets the programs that its image lacks."
                properties:
                  cniMirror:
                    description: "Serves vVERSION/cni-plugins-linux-ARCH-vVERSION.tgz and its .sha256. Defaults to the CNI project's releases."
                    maxLength: 1024
                    pattern: "^https?://[^ ]+$"
                    type: "string"
                  cniVersion:
                    description: "The release of the CNI plugins to install when the image has none."
                    maxLength: 16
                    pattern: "^v?[0-9]+[.][0-9]+[.][0-9]+$"
                    type: "string"
                  kubernetesMirror:
                    description: "Serves vVERSION/bin/linux/ARCH/kubelet and its .sha256. Defaults to the Kubernetes project's release site."
                    maxLength: 1024
                    pattern: "^https?://[^ ]+$"
                    type: "string"
                type: "object"
              files:
                description: "Files to write, byte for byte, before anything else is set up."
                items:
                  properties:
                    content:
                      description: "The content, as text."
                      type: "string"
                    contentBase64:
                      description: "The content, as base64, for a binary file."
                      type: "string"
                    contentFrom:
                      description: "Take the content from a ConfigMap or Secret in the class's namespace."
                      properties:
                        configMapKeyRef:
                          description: "A key of a ConfigMap."
                          properties:
                            key:
                              description: "The key within it."
                              maxLength: 253
                              minLength: 1
                              type: "string"
                            name:
                              description: "The object's name."
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: "string"
                          required:
                          - "key"
                          - "name"
                          type: "object"
                        secretKeyRef:
                          description: "A key of a Secret. Its content never goes into user data."
                          properties:
                            key:
                              description: "The key within it."
                              maxLength: 253
                              minLength: 1
                              type: "string"
                            name:
                              description: "The object's name."
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: "string"
                          required:
                          - "key"
                          - "name"
                          type: "object"
                      type: "object"
                      x-kubernetes-validations:
                      - message: "set exactly one of configMapKeyRef and secretKeyRef"
                        rule: "has(self.configMapKeyRef) != has(self.secretKeyRef)"
                    mode:
                      description: "The permissions, as an octal string. Defaults to \"0644\"."
                      maxLength: 8
                      type: "string"
                    path:
                      description: "The absolute path. Missing directories are made, and an existing file is replaced."
                      maxLength: 1024
                      type: "string"
                  required:
                  - "path"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "set exactly one of content, contentBase64 and contentFrom"
                    rule: "[has(self.content), has(self.contentBase64), has(self.contentFrom)].filter(given, given).size() == 1"
                  - fieldPath: ".path"
                    message: "must be absolute, such as /etc/motd"
                    rule: "self.path.startsWith('/')"
                  - fieldPath: ".mode"
                    message: "must be octal digits in quotes, such as \"0644\""
                    rule: "!has(self.mode) || self.mode.matches('^[0-7]{3,4}$')"
                maxItems: 256
                type: "array"
              gce:
                description: "Reserved for Google Compute Engine. This release has no provider for it: the class stalls."
                properties:
                  project:
                    description: "The project's ID."
                    type: "string"
                  region:
                    description: "The region, such as europe-west1."
                    type: "string"
                type: "object"
              instanceTypes:
                description: "Instance types in order of preference. A Machine may override them."
                items:
                  type: "string"
                maxItems: 50
                minItems: 1
                type: "array"
              kubelet:
                description: "The kubelet's settings."
                properties:
                  cloudProvider:
                    description: "External when a cloud controller manager runs in the cluster: the node then takes the name that it expects, and waits for it. Defaults to None."
                    enum:
                    - "External"
                    - "None"
                    type: "string"
                  config:
                    description: "Any KubeletConfiguration fields. They are merged over Slipway's own."
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                type: "object"
              os:
                description: "The image's operating system. Defaults to Ubuntu."
                enum:
                - "Debian"
                - "Ubuntu"
                type: "string"
              rootDisk:
                description: "The boot disk. It is always encrypted, and is deleted with its instance."
                properties:
                  size:
                    description: "The size, such as 50Gi. Defaults to the image's own."
                    maxLength: 16
                    type: "string"
                  type:
                    description: "The cloud's disk type. Defaults to gp3 on AWS."
                    maxLength: 64
                    minLength: 1
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - fieldPath: ".size"
                  message: "must be a whole size with a unit, such as 50Gi or 1Ti"
                  rule: "!has(self.size) || self.size.matches('^[1-9][0-9]{0,5}(Mi|Gi|Ti|M|G|T)$')"
              tags:
                additionalProperties:
                  type: "string"
                description: "Cloud tags for the instance and its parts."
                type: "object"
            required:
            - "instanceTypes"
            type: "object"
            x-kubernetes-validations:
            - message: "set exactly one of aws, gce and azure; use one NodeClass per cloud"
              rule: "[has(self.aws), has(self.gce), has(self.azure)].filter(given, given).size() == 1"
          status:
            default:
              observedGeneration: -1
            description: "Whether the class is usable, and what its references resolve to."
            properties:
              conditions:
                description: "Ready, Reconciling and Stalled."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When status last changed, in RFC 3339."
                      type: "string"
                    message:
                      description: "The cause for people: what is awaited, or the field to mend and how."
                      type: "string"
                    observedGeneration:
                      description: "The generation that this was worked out from."
                      type: "integer"
                    reason:
                      description: "The cause, as one word that programs can match."
                      type: "string"
                    status:
                      description: "True or False."
                      type: "string"
                    type:
                      description: "Ready, Reconciling or Stalled."
                      type: "string"
                  required:
                  - "lastTransitionTime"
                  - "message"
                  - "reason"
                  - "status"
                  - "type"
                  type: "object"
                type: "array"
              observedGeneration:
                description: "The generation that this status describes; -1 until Slipway has seen the object."
                type: "integer"
              resolved:
                description: "What the class's references name in the cloud."
                properties:
                  account:
                    description: "The account, project or subscription that the credentials belong to."
                    type: "string"
                  image:
                    description: "The image that new machines boot."
                    properties:
                      architecture:
                        description: "amd64 or arm64."
                        type: "string"
                      devices:
                        description: "The disks that the image brings, the boot disk first."
                        items:
                          type: "string"
                        type: "array"
                      id:
                        description: "The cloud's ID for the image."
                        type: "string"
                      name:
                        description: "The image's name."
                        type: "string"
                    required:
                    - "architecture"
                    - "id"
                    type: "object"
                  instanceTypes:
                    description: "The instance types, in the class's order."
                    items:
                      properties:
                        architecture:
                          description: "amd64 or arm64."
                          type: "string"
                        cpus:
                          description: "Virtual CPUs."
                          type: "integer"
                        gpus:
                          description: "NVIDIA GPUs."
                          type: "integer"
                        memoryMiB:
                          description: "Memory, in mebibytes."
                          type: "integer"
                        name:
                          description: "The type's name."
                          type: "string"
                        zones:
                          description: "The zones that offer the type."
                          items:
                            type: "string"
                          type: "array"
                      required:
                      - "architecture"
                      - "name"
                      type: "object"
                    type: "array"
                  securityGroups:
                    description: "The IDs of the security groups."
                    items:
                      type: "string"
                    type: "array"
                  subnets:
                    description: "The subnets, sorted by zone and ID."
                    items:
                      properties:
                        id:
                          description: "The cloud's ID for the subnet."
                          type: "string"
                        zone:
                          description: "The subnet's zone."
                          type: "string"
                      required:
                      - "id"
                      - "zone"
                      type: "object"
                    type: "array"
                required:
                - "account"
                - "image"
                type: "object"
            type: "object"
        required:
        - "spec"
        type: "object"
    served: true
    storage: true
    subresources:
      status: {}
