"""What a step does that a person should approve. Lessons and the tool gate share this judgement."""
