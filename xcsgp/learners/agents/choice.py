"""Make the agent that some settings ask for. Each imports only the kernels that it needs."""

from xcsgp.language.schema import Schema
from xcsgp.learners.agents.base import Agent
from xcsgp.learners.protocols import Field, World
from xcsgp.settings import Settings


def new_agent(
    settings: Settings, schema: Schema, actions: int, seed: int, world: World, field: Field
) -> Agent:
    if settings.keeps_lists:
        from xcsgp.learners.agents.default import DefaultAgent

        return DefaultAgent(settings, schema, actions, seed, world, field)
    from xcsgp.learners.agents.exploring import ExploringAgent
    from xcsgp.learners.agents.plain import PlainAgent

    kind = PlainAgent if settings.exploration == "random" else ExploringAgent
    return kind(settings, schema, actions, seed, world)
