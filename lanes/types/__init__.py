"""What every stage speaks of: a runtime, a request and its replies, a case, a lane and its thresholds."""
