"""The parts of a step that Python directs."""
