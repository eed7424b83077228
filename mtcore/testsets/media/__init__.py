"""Pictures, audio and video as sources: uploaded files, matched to segments and stored."""
