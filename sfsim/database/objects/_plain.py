"""An object that does nothing by itself."""

from sfsim.database.behaviour import Behaviour

BEHAVIOUR = Behaviour()
