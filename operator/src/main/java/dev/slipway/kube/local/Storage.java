package dev.slipway.kube.local;

import java.util.List;

/** Where an {@link ObjectTable} keeps its objects between processes. */
interface Storage {
    Storage NONE = new Storage() {};

    default List<StoredObject> readAll() {
        return List.of();
    }

    default void write(ObjectId id, String json) {}

    default void delete(ObjectId id) {}
}
