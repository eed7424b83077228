"""Statistics on arrays. `import scipy` loads a part only when it is first used."""
