"""The report and lessons: adding screens to them, arranging those, and opening them again."""
