"""Our own browser components: plain JavaScript, with no build step."""
