"""What a worker computes on, found without importing torch."""

import os
import subprocess


def describe_device(queue: str) -> str:
    gpus = _gpus() if queue == "gpu" else []
    return ", ".join(gpus) if gpus else f"CPU, {os.cpu_count()} cores"


def _gpus() -> list[str]:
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
