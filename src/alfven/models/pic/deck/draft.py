"""A particle-in-cell case while an iPIC3D deck is translated."""

from alfven.case.draft import CaseDraft
from alfven.models.pic.deck.keys import Keys


class Draft(CaseDraft[Keys]):
    model = "pic"
