"""The built-in labels: those of the bundled models with their aliases, and those of decks.

They are listed here because validation loads no model. A test compares them with the models.
"""

from .labels import normalize_label
from .roles import ROLES

_LABELS_BY_SOURCE = {
    "mobile-ui": """
        ad advertisement app_bar avatar background background_image banner body bottom_bar
        bottom_navigation button button_bar caption card checkbox cta date_picker dialog drawer
        field header heading headline hero icon icon_button illustration image input label link
        list_item logo map map_view modal multi_tab navbar number_stepper on/off_switch
        on_off_switch page_dots pager_indicator paragraph photo picture radio radio_button row
        search search_bar slider stepper subtitle switch tab_bar tabs text text_button text_field
        thumbnail title toggle toolbar top_bar video web_view
    """,
    "document": """
        abstract body bullets caption chart diagram figure heading headline image list paragraph
        photo picture subtitle table text title
    """,
    "slides": """
        body bullets caption chart diagram equation figure flowchart footer formula graph
        handwriting header heading headline illustration image instructor line list logo page_number
        paragraph photo picture plot presenter quote schematic schematic_diagram screenshot shape
        speaker subtitle table text text_box title
    """,
    "scene": """
        aeroplane airplane apple backpack bag ball banana baseball_bat baseball_glove bear bed bench
        bicycle bike bird boat book bottle bowl broccoli bus cake car carrot cat cell_phone chair
        child clock computer couch cow cup dining_table dog donut elephant fire_hydrant fork fridge
        frisbee giraffe glass hair_drier handbag horse hot_dog keyboard kite knife laptop man
        microwave monitor motorbike motorcycle mouse mug orange oven parking_meter people person
        phone pizza plane plant potted_plant refrigerator remote sandwich scissors screen sheep ship
        sink skateboard skis snowboard sofa spoon sports_ball stop_sign suitcase surfboard table
        teddy_bear television tennis_racket tie toaster toilet toothbrush traffic_light train truck
        tv umbrella vase wine_glass woman zebra
    """,
    "roles": " ".join(ROLES),
    "pptx": """
        chart diagram figure footer handwriting header line picture shape table text_box title
    """,
}
BUILT_IN_LABEL_KEYS = frozenset(map(normalize_label, " ".join(_LABELS_BY_SOURCE.values()).split()))
