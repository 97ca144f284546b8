import sdk
from helpers import PHONE, build_text_layout, build_text_specs


def test_probability_pruning_reduces_diversity(config_factory):
    spec = sdk.LayoutSpec(PHONE, build_text_specs("a"))

    def count_distinct_layouts(**options):
        config = config_factory(single_beam=True, temperature=1, threshold=1, **options)
        return len(set(sdk.propose([spec] * 40, config=config, seed=0)))

    assert 2 * count_distinct_layouts() < count_distinct_layouts(probability_pruning=False)


def test_required_gap_keeps_boxes_in_their_row():
    row = build_text_layout(
        PHONE, a=(0, 100, 130, 50), b=(130, 100, 130, 50), c=(260, 100, 130, 50)
    )
    for seed in range(5):
        assert len({e.y for e in sdk.refine(row, [sdk.NoOverlap(8)], seed=seed)}) == 1
