"""The sensorium: what an agent is told of its own situation."""
