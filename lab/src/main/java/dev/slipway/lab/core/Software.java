package dev.slipway.lab.core;

/** What an image boots into. */
public enum Software {
    /** The lab's root file system with a kubelet; simulated in a lab that has no real instances. */
    NODE,
    /** The same with no kubelet or CNI plugins. */
    STOCK,
    SIMULATED,
    /** Runs, but never boots. */
    DEAD
}
