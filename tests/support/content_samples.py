"""Everyday specs with content, for tests and benchmarks. `SAMPLES` maps a name to (model, spec)."""

from sdk import Anchor, Box, Canvas, ElementSpec, Image, KeepOut, LayoutSpec, LeftOf, Margin, Size

SAMPLES = {}


def build_text(label):
    return lambda text, **fields: ElementSpec(label=label, text=text, **fields)


def build_container(label):
    return lambda *children, **fields: ElementSpec(label=label, children=children, **fields)


def build_image(label, default_aspect):
    return lambda aspect=default_aspect, **fields: ElementSpec(
        label=label, image=Image(aspect=aspect), **fields
    )


title, heading, text, bullets, caption, button, link, field, badge = map(
    build_text,
    ["title", "heading", "text", "bullets", "caption", "button", "link", "input", "badge"],
)
group, card, navbar, sidebar, footer = map(
    build_container, ["group", "card", "navbar", "sidebar", "footer"]
)
photo, logo, icon = build_image("image", 1.5), build_image("logo", 3.4), build_image("icon", 1)
chart, checkbox = ElementSpec(label="chart"), ElementSpec(label="checkbox")


def split_rows(rows):
    return [row.split("|") for row in rows.split(";")]


def build_table(rows):
    return ElementSpec(label="table", table=split_rows(rows))


def add_sample(name, model, sizes, *elements, constraints=()):
    for width, height in sizes:
        full_name = f"{name} {width}x{height or 'auto'}"
        SAMPLES[full_name] = (
            model,
            LayoutSpec(Canvas(width, height), elements, constraints, name=full_name),
        )


SLIDE, PHONE, PAGE = [(1280, 720)], [(375, 812)], [(1280, None)]

add_sample(
    "coffee offer",
    "poster",
    [(320, 50), (970, 250), (336, 280), (300, 600)],
    photo(),
    title("Your second cup is free"),
    text("Every weekday before nine", optional=True),
    button("Find a café"),
    logo(),
)
add_sample(
    "certificate",
    "poster",
    [(842, 595)],
    logo(1),
    caption("Certificate of completion"),
    title("First aid at work"),
    text(
        "Awarded for three days of training and a practical examination, passed with distinction."
    ),
    caption("Valid until March 2030"),
)
add_sample(
    "menu",
    "poster",
    [(595, 842)],
    title("Lunch menu"),
    text("Served from noon until three"),
    group(
        *(
            group(heading(a), text(b), text(c))
            for a, b, c in split_rows(
                "Tomato soup|With basil oil and sourdough|6.50;"
                "Mushroom risotto|Aged cheese, thyme and lemon|12.00;"
                "Grilled mackerel|New potatoes, fennel and a warm caper dressing|14.50;"
                "Lentil salad|Roast carrots and feta|9.00;"
                "Plum tart|With cream|5.50"
            )
        )
    ),
    caption("Please tell us about any allergies."),
)
add_sample(
    "workshop flyer",
    "poster",
    [(1240, 1754)],
    badge("Free entry"),
    title("Repair your own bicycle"),
    photo(1.7),
    bullets("Fix a puncture in five minutes\nAdjust brakes and gears\nTake home a tool kit"),
    heading("Sunday 9 May, 10 am"),
    caption("Community workshop, Mill Lane"),
)
add_sample(
    "travel story",
    "poster",
    [(1080, 1350), (1600, 900)],
    ElementSpec(label="background", image=Image(aspect=1.2, focus=Box(0.45, 0.15, 0.3, 0.3))),
    title("The islands are quiet in October"),
    text("Return flights from €79"),
    button("See dates"),
)
add_sample(
    "three products",
    "poster",
    [(1200, 1200)],
    title("New for spring"),
    group(
        *(
            group(photo(0.8), text(a), heading(b))
            for a, b in split_rows("Linen shirt|€49;Canvas bag|€25;Straw hat|€32")
        )
    ),
    button("Shop the range"),
)
add_sample(
    "german notice",
    "poster",
    [(600, 500)],
    title("Geschwindigkeitsbegrenzung in der Innenstadt"),
    text("Ab dem 1. Juni gilt Tempo 30 auf allen Hauptverkehrsstraßen."),
    link("Mehr erfahren"),
)
add_sample(
    "business card",
    "poster",
    [(1050, 600)],
    logo(),
    title("Harbour Joinery"),
    text("Doors, stairs and fitted kitchens"),
    caption("Unit 4, Dock Road\nOpen Monday to Friday"),
)
add_sample(
    "arabic offer",
    "poster",
    [(1200, 628)],
    photo(),
    title("خصم ٣٠٪ على جميع الكتب"),
    text("العرض ساري حتى نهاية الشهر"),
    button("تسوق الآن"),
)

add_sample(
    "cover",
    "slides",
    SLIDE,
    title("Water use in our factories"),
    text("Findings and next steps"),
    photo(),
)
add_sample(
    "quotation",
    "slides",
    SLIDE,
    text("We used to plan the week on Monday. Now the plan is ready when we arrive."),
    caption("From the pilot survey"),
)
add_sample(
    "key figures",
    "slides",
    SLIDE,
    title("The year in numbers"),
    group(
        *(
            card(heading(a), text(b))
            for a, b in split_rows(
                "38%|less water for each unit;12|sites now metered;€1.4m|saved in total"
            )
        )
    ),
    caption("Audited in February"),
)
add_sample(
    "timeline",
    "slides",
    SLIDE,
    title("Rollout plan"),
    group(
        *(
            card(badge(a), heading(b), text(c))
            for a, b, c in split_rows(
                "Q1|Measure|Fit meters on every line;"
                "Q2|Repair|Fix the twenty largest leaks;"
                "Q3|Reuse|Filter and return rinse water;"
                "Q4|Review|Set next year's target"
            )
        )
    ),
)
add_sample(
    "price table",
    "slides",
    SLIDE,
    title("Three suppliers compared"),
    build_table(
        "Supplier|Price|Delivery|Warranty;"
        "Northern Pumps|€48,000|6 weeks|5 years;"
        "Delta Flow|€41,500|14 weeks|2 years;"
        "Aqualine|€52,300|3 weeks|10 years"
    ),
    caption("Quotes from January"),
)
add_sample(
    "two charts",
    "slides",
    SLIDE,
    title("Use fell while output rose"),
    group(group(heading("Water"), chart), group(heading("Output"), chart)),
)
add_sample(
    "chart and points",
    "slides",
    [(1024, 768)],
    title("Rinsing dominates"),
    chart,
    bullets("Rinsing takes half of all water\nCooling is next\nOffices hardly matter"),
)
add_sample(
    "nested agenda",
    "slides",
    SLIDE,
    title("Agenda"),
    bullets(
        "Where we are\n\tUse by site\n\tCost by site\nWhat we tried\n\tMeters and "
        "repairs\nDecisions for today"
    ),
)
add_sample(
    "gallery",
    "slides",
    SLIDE,
    title("The new filter hall"),
    *(
        e
        for name in ("Intake", "Sand filters", "Control room")
        for e in (photo(1.33), caption(name))
    ),
)
add_sample(
    "six benefits",
    "slides",
    SLIDE,
    title("What you get"),
    group(
        *(
            group(icon(), heading(a), text(b))
            for a, b in split_rows(
                "Live data|Readings every minute;"
                "Alerts|A message when a pipe leaks;"
                "Reports|Ready for the auditor;"
                "Targets|Set for each line;"
                "History|Ten years of records;"
                "Export|To any spreadsheet"
            )
        )
    ),
)

add_sample(
    "receipt",
    "mobile-ui",
    [(375, None)],
    logo(),
    title("Your receipt"),
    caption("Order 20418, 3 March"),
    card(
        *(
            group(text(a), text(b))
            for a, b in split_rows(
                "Flat white|£3.40;Almond croissant|£3.10;Sourdough loaf, sliced|£4.80"
            )
        )
    ),
    group(heading("Total"), heading("£11.30")),
    button("Email me a copy"),
)
add_sample(
    "calendar",
    "mobile-ui",
    PHONE,
    navbar(icon(), heading("February"), icon()),
    group(*(card(text(str(day))) for day in range(1, 29)), arrange="grid"),
    heading("Today"),
    group(
        *(
            group(caption(a), text(b))
            for a, b in split_rows("9:00|Dentist;12:30|Lunch with the design team;18:00|Swimming")
        )
    ),
    button("New event"),
)
add_sample(
    "onboarding",
    "mobile-ui",
    PHONE,
    photo(1),
    title("Track every parcel"),
    text("Forward your order emails, and see all your deliveries in one list."),
    button("Get started"),
    link("I already have an account"),
)
add_sample(
    "news feed",
    "mobile-ui",
    [*PHONE, (1180, 820)],
    navbar(logo(), icon(), icon()),
    group(
        *(
            card(photo(), heading(a), caption(b))
            for a, b in split_rows(
                "Council approves the tram line|2 hours ago;"
                "Rain expected all week|3 hours ago;"
                "Library extends its opening hours for the exam season|Yesterday;"
                "Market returns to the square|Yesterday"
            )
        )
    ),
    footer(*(group(icon(), caption(a)) for a in ("Home", "Local", "Saved", "Profile"))),
)
add_sample(
    "product page",
    "mobile-ui",
    PHONE,
    navbar(icon(), heading("Tents"), icon()),
    photo(1.2),
    title("Ridge two-person tent"),
    group(badge("1.4 kg"), badge("Three seasons"), badge("In stock")),
    text("Pitches in four minutes and packs to the size of a loaf."),
    heading("£229"),
    button("Add to basket"),
)
add_sample(
    "inbox",
    "mobile-ui",
    PHONE,
    title("Inbox"),
    field("Search"),
    group(
        *(
            group(icon(), heading(a), text(b), caption(c))
            for a, b, c in split_rows(
                "Billing|Your March invoice is ready|9:41;"
                "Support|We have reopened your ticket and will reply today|8:15;"
                "Security|New sign-in from a tablet|7:02"
            )
        )
    ),
)
add_sample(
    "checkout",
    "mobile-ui",
    PHONE,
    navbar(icon(), heading("Delivery")),
    *(e for name in ("Full name", "Street", "Postcode") for e in (caption(name), field(name))),
    group(checkbox, text("Use as billing address")),
    button("Continue"),
)

add_sample(
    "team page",
    "web",
    [*PAGE, (414, None)],
    navbar(logo(), link("Work"), link("Team"), link("Contact")),
    title("Our teams"),
    text("Forty specialists in three offices."),
    group(
        *(
            group(photo(1), heading(a), caption(b))
            for a, b in split_rows(
                "Architecture|Leeds;Engineering|Leeds;Landscape|Bristol;Interiors|Glasgow"
            )
        )
    ),
    footer(caption("© 2027"), link("Privacy"), link("Jobs")),
)
add_sample(
    "pricing",
    "web",
    PAGE,
    title("Simple pricing"),
    text("Change or cancel at any time."),
    group(
        *(
            card(heading(a), title(b), bullets(c.replace(",", "\n")), button("Choose " + a))
            for a, b, c in split_rows(
                "Solo|$9|One user,10 projects;"
                "Team|$29|Ten users,Unlimited projects,Shared templates;"
                "Company|$99|Unlimited users,Single sign-on,Priority support"
            )
        )
    ),
)
add_sample(
    "article",
    "web",
    PAGE,
    navbar(logo(), link("Guides"), button("Subscribe")),
    title("How to overwinter dahlias"),
    caption("Six minutes to read"),
    photo(1.8),
    text(
        "Dahlias come from the mountains of Mexico, and a hard frost turns their tubers to "
        "pulp. In most gardens they need some help to survive until spring."
    ),
    heading("Lift or leave?"),
    text(
        "On light soil in a mild area, a thick mulch is enough. On clay, lift them after the "
        "first frost has blackened the leaves."
    ),
    bullets("Cut the stems short\nDry the tubers upside down\nStore them somewhere cool"),
)
add_sample(
    "admin",
    "web",
    [(1366, 768)],
    navbar(logo(), field("Search"), icon()),
    sidebar(*(link(a) for a in ("Stock", "Orders", "Suppliers"))),
    title("Stock"),
    build_table(
        "Item|Location|Count|Reorder at;"
        "Hinges, brass|Aisle 2|340|100;"
        "Handles, oak|Aisle 2|58|60;"
        "Screws, 40 mm|Aisle 5|9,200|2,000"
    ),
    group(button("Add item"), button("Export")),
)
add_sample(
    "questions",
    "web",
    [(900, None)],
    title("Common questions"),
    *(
        e
        for a, b in split_rows(
            "Can I return an item?|Yes, within thirty days and at no cost.;"
            "Do you ship abroad?|We ship to all of Europe. Delivery takes eight working days.;"
            "Is there a shop?|Not yet."
        )
        for e in (heading(a), text(b))
    ),
)
add_sample(
    "sign up",
    "web",
    PAGE,
    navbar(logo(), link("Sign in")),
    group(
        group(
            title("Start your trial"),
            bullets("No card needed\nAll features for 30 days\nYour data stays yours"),
        ),
        card(field("Work email"), field("Password"), button("Create account")),
    ),
)

add_sample(
    "constrained offer",
    "poster",
    [(1200, 628)],
    photo(id="photo"),
    title("Half-price skating", id="title"),
    text("Tuesdays in January"),
    button("Book", id="book"),
    logo(id="logo"),
    constraints=[
        LeftOf("title", "photo"),
        Size(elements=["book"], min_width=260),
        Anchor(elements=["logo"], top=32, left=48),
    ],
)
add_sample(
    "safe area",
    "poster",
    [(1080, 1920)],
    photo(0.9),
    title("Live tonight at eight"),
    button("Set a reminder"),
    constraints=[KeepOut([(0, 1600), (1080, 1600), (1080, 1920), (0, 1920)]), Margin(60)],
)
