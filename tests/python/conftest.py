import signal

# A shell's background job ignores Ctrl-C, and a test that sends it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
