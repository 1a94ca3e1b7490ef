"""The requests and answers of every interface. Each field is described here, once."""

from facevalue.schema.comparison import *  # noqa: F403
from facevalue.schema.model import *  # noqa: F403
from facevalue.schema.prediction import *  # noqa: F403
from facevalue.schema.problem import *  # noqa: F403
from facevalue.schema.requests import *  # noqa: F403
