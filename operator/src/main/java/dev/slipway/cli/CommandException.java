package dev.slipway.cli;

/** Why a command cannot do what it was asked, in one line for its user. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CommandException(String message) {
        super(message);
    }
}
