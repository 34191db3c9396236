package dev.slipway.lab.contract;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Loads a provider and its contract afresh, and refuses to load one cloud's SDK. */
final class WithoutSdk extends ClassLoader {
    private final List<String> sdkPackages;
    private final String providerPackage;
    private final Class<?> contract;

    WithoutSdk(Class<?> contract, Class<?> provider, List<String> sdkPackages) {
        super(contract.getClassLoader());
        this.contract = contract;
        this.providerPackage = provider.getPackageName() + ".";
        this.sdkPackages = sdkPackages;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (sdkPackages.stream().anyMatch(name::startsWith)) {
            throw new ClassNotFoundException(name + " belongs to the SDK");
        }
        if (!name.startsWith(providerPackage) && !name.startsWith(contract.getName())) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
            byte[] bytes = file.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
