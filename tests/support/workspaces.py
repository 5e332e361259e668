"""A workspace with two projects and two apps."""

CLEAN = {"errors": 0, "warnings": 0, "findings": []}


def lay_out(repo):
    repo.ok("workspace", "init")
    for project in ("garden", "taxes"):
        repo.ok("workspace", "add-project", project)
    for app in ("watering", "compost"):
        repo.ok("workspace", "add-app", f"garden/{app}")
    return repo


def text(repo, name):
    return (repo.root / name).read_text()
