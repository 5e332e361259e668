"""A role file, and a runner that answers its mail through a scripted model."""

from support.chat import Say, scripted_model


def role(repo, front="", name="bot"):
    path = repo.root.parent / f"{name}.md"
    path.write_text(f"---\n{front}\n---\nYou help.\n")
    return str(path)


def words(path, url, provider="openai"):
    return ["runner", path, "--provider", provider, "--model", "m", "--base-url", url]


def once(repo, *answers, front="", name="bot", provider="openai", then=None, status=0):
    """Run a runner until nothing waits. Gives the requests that its model got."""
    with scripted_model(*answers, then=then) as (url, requests):
        run = repo.run(*words(role(repo, front, name), url, provider), "--once")
    assert run.status == status, run.err
    return requests


def call(name, **arguments):
    return Say(calls=[(name, arguments)])
