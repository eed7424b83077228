"""What happens while raters work: seats, answers, blinding, tutorial and progress."""
