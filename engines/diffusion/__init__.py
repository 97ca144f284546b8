"""The diffusion engine, after LayoutDM (Chai et al. 2023)."""
