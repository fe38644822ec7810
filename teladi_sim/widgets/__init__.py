"""The notebooks' controls. None is imported here, because `init` works without ipywidgets."""

from teladi_sim.registry import extensions

__path__ += [folder for own in extensions("widgets") for folder in own.__path__]
