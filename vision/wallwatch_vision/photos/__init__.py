"""Finds tiles and dice in still photographs, checks a set for completeness, and enrols its art."""

from wallwatch_models.enrolment import Enrolment
from wallwatch_vision.photos.detection import Detection, Die, Tile, detect
from wallwatch_vision.photos.set_check import SetCheck, check_set, enrol

__all__ = ["Detection", "Die", "Enrolment", "SetCheck", "Tile", "check_set", "detect", "enrol"]
