from layout_sdk_engines.nn.text_encoder import encode_texts


def test_texts_are_normalized_padded_and_truncated():
    composed, decomposed, missing, long = encode_texts(["é", "e\u0301", None, "字" * 9999])
    assert (composed == decomposed).all()
    assert (missing.any(), long[0], len(long)) == (False, 9999, 65)
