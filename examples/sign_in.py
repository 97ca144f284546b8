"""A sign-in screen: up to three suggestions, side by side in sign-in.svg."""

import sdk

spec = sdk.LayoutSpec(
    sdk.Canvas(390, 844),
    [
        sdk.ElementSpec(label="logo", image=sdk.Image(aspect=1)),
        sdk.ElementSpec(label="title", text="Welcome back"),
        sdk.ElementSpec(label="text", text="Sign in to see your orders."),
        sdk.ElementSpec(label="input", text="Email"),
        sdk.ElementSpec(label="input", text="Password"),
        sdk.ElementSpec(label="checkbox", text="Keep me signed in"),
        sdk.ElementSpec(label="button", text="Sign in"),
        sdk.ElementSpec(label="link", text="Forgot your password?"),
    ],
)

layouts = sdk.suggest(spec, 3, seed=0)
sdk.write_layouts(layouts, "sign-in.svg")
print("Wrote sign-in.svg")
