"""The story of a project: events make beats, beats make chapters, and chapters run in tracks."""
