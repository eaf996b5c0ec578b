"""From the question files that teams keep, and from public benchmarks, to the cases of a lane."""
