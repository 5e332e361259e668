"""A runner in a store that has joined a team."""

from support.runners import call, once


def test_in_a_team_it_claims_through_the_server(repo, redis):
    repo.ok("team", "join", redis.url, "--project", "shop")
    task = repo.ok("task", "add", "Count the sheep")["id"]
    once(repo, call("task_done", id=task), "Done", front="takes_tasks: true\ntools: [task_done]")
    assert repo.ok("task", "show", task)["status"] == "done"
