"""The notebooks' controls. Nothing is imported here, because `init` works without ipywidgets."""
