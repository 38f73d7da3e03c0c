"""Mind2Web and Multimodal-Mind2Web: recorded steps on websites, marked one at a time."""
