"""The process in which Python runtimes run, so that a hang, a crash or a stray print cannot reach the build."""
