"""A minimal Lambda handler around the pickled SVM that PEER_BUCKET holds as `model`."""

import os
from typing import Any

import boto3
from a2wsgi import WSGIMiddleware
from mangum import Mangum

from .view import create_app

model = boto3.client("s3").get_object(Bucket=os.environ["PEER_BUCKET"], Key="model")["Body"].read()
app: Any = create_app(model)
asgi_app: Any = WSGIMiddleware(app)
handler = Mangum(asgi_app, lifespan="off")
