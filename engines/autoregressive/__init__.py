"""The autoregressive engine, after LayoutFormer++ (Jiang et al. 2023)."""
