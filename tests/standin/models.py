"""Model definitions, which hold the prices. A real server also has Langfuse's own."""

from .paging import numbered_page
from .project import Json, Project
from .values import new_record
from .wire import Request, route


@route("POST", "/models")
def create_model(project: Project, request: Request) -> Json:
    body = request.body
    given = {kind: body.get(f"{kind}Price") for kind in ("input", "output", "total")}
    model = new_record(
        modelName=body.text("modelName", required=True),
        matchPattern=body.text("matchPattern", required=True),
        startDate=body.get("startDate"),
        unit=body.get("unit"),
        isLangfuseManaged=False,
        prices={kind: {"price": price} for kind, price in given.items() if price is not None},
    )
    project.models.append(model)
    return model


@route("GET", "/models")
def list_models(project: Project, request: Request) -> Json:
    return numbered_page(project.models, request.query)
