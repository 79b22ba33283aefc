"""From a course on disk to a student zip and a Gradescope zip."""
