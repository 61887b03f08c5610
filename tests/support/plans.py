"""A small release domain, for tests that verify plans."""

from planproof.plans.verification import verify

RELEASE = {
    "objects": {"service": ["api", "web"], "host": ["prod"]},
    "facts": {
        "source(service)": None,
        "built(service)": None,
        "tested(service)": None,
        "live(service)": None,
        "locked(host)": None,
        "budget": {"values": "0..3", "default": 3},
    },
    "actions": {
        "build(service)": {"requires": ["source(service)"], "effects": ["built(service)"]},
        "test(service)": {"requires": ["built(service)"], "effects": ["tested(service)"]},
        "edit(service)": {"effects": ["not built(service)", "not tested(service)"]},
        "deploy(service, host)": {
            "requires": ["source(service)", "built(service)", "tested(service)"],
            "effects": ["live(service)", "budget -= 2"],
        },
        "lock(host)": {"effects": ["locked(host)"]},
        "unlock(host)": {"effects": ["not locked(host)"]},
    },
}


def release(plan, **parts):
    """The task as data. `plan` is a list, or steps joined by semicolons."""
    steps = [step for step in plan.split(";") if step] if isinstance(plan, str) else plan
    return {**RELEASE, "initial": ["source(api)"], "goal": [], "plan": steps, **parts}


def failure_of(plan, **parts):
    """None if the plan is valid."""
    result = verify(release(plan, **parts))
    assert result.verdict == ("valid" if result.failure is None else "invalid")
    return result.failure
