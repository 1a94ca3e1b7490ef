"""What both transports share: access, admission, logs, and the process around them."""
