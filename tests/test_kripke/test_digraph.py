from random import Random

from kripke.digraph import find_cycle, strong_components


def reached_by_a_step_or_more(edges, start):
    reached = list(edges[start])
    for node in reached:
        reached += [successor for successor in edges[node] if successor not in reached]
    return set(reached)


def test_components_and_cycles_agree_with_reachability():
    random = Random(1)
    for _ in range(400):
        nodes = range(random.randint(2, 8))
        edges = [random.sample(nodes, random.choice((0, 0, 1, 1, 2))) for _ in nodes]
        reach = [reached_by_a_step_or_more(edges, node) for node in nodes]
        components = list(strong_components(nodes, edges.__getitem__))
        assert sorted(node for component in components for node in component) == list(nodes)
        place = {node: index for index, component in enumerate(components) for node in component}
        for node in nodes:
            assert set(components[place[node]]) == {node, *(other for other in reach[node] if node in reach[other])}
            assert all(place[other] <= place[node] for other in reach[node])
        cycle = find_cycle(nodes, edges.__getitem__)
        assert bool(cycle) == any(node in reach[node] for node in nodes)
        assert all(node in edges[cycle[index - 1]] for index, node in enumerate(cycle))


def test_a_long_cycle_needs_no_recursion():
    assert find_cycle([0], lambda node: [(node + 1) % 5_000]) == list(range(5_000))
