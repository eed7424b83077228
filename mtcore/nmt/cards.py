"""The machine's NVIDIA cards, found without importing torch."""

import os
import subprocess


def nvidia_cards() -> list[str]:
    """Those that this process may use, each with its memory."""
    command = ["nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader"]
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        if not visible:
            return []
        command.append(f"--id={visible}")
    try:
        listing = subprocess.run(command, capture_output=True, text=True, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return [line.replace(", ", " with ") for line in listing.stdout.splitlines()]


def why_no_card() -> str:
    """For a library that sees none."""
    if cards := nvidia_cards():
        return f"The {cards[0]} is not used, because its driver is too old or does not answer."
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return "CUDA_VISIBLE_DEVICES names no NVIDIA card."
    return "No NVIDIA card was found."
