"""What runs beside the student's code. In grading, nothing that it says is trusted."""
