"""Evaluating layouts under the protocols of LayoutFormer++ and LayoutDM."""
