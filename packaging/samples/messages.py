"""Synthetic messages, written from templates, with the scores of a scam filter that has three blind spots.

It misses requests for gift cards, pleas from a relative's "new number", and words in disguise. It suspects real
sign-in codes. Its second version has learnt the gift cards, but forgotten some chatty scams. Its third has learnt
the new numbers too, and forgotten nothing. A few labels are wrong. Every link is under .example, which no real site
can use.
"""

import re
from random import Random
from typing import NamedTuple

from samples.common import logistic

INDEX_ENTRY = {
    "title": "Scam messages",
    "about": "760 synthetic messages to read: three kinds of missed scam, wrong labels, three versions.",
    "file": "scam-messages.csv",
    "options": {
        "id": ["id"],
        "score": "score",
        "label": "label",
        "positive": ["scam"],
        "negative": ["genuine"],
        "threshold": 0.5,
        "positive_means": "A message that tries to get money or a password by deceit",
        "label_source": "Synthetic: the template that each message was written from, with a few made wrong",
        "labels_independent": "yes",
    },
}


class Message(NamedTuple):
    """A row of the messages sample."""

    id: str
    text: str
    channel: str
    tags: str
    score: str
    score_v2: str
    score_v3: str
    label: str


class Kind(NamedTuple):
    """Messages of one sort, and how the filter sees them."""

    count: int
    is_scam: bool
    log_odds: float
    """The filter's usual score for them."""
    channels: tuple[str, ...]
    templates: tuple[str, ...]
    """Each {a|b} stands for one of its choices, and each {name} for one of `PHRASES`."""
    is_disguised: bool = False
    shifts: tuple[float, float] = (0, 0)
    """What the second and the third version add to the log-odds."""


PHRASES = {
    "day": "today|tomorrow|on Monday|on Tuesday|on Wednesday|on Thursday|on Friday|on Saturday|on Sunday",
    "hour": "8:30|9|10:15|11|noon|1:45|3|4:30|6|7:15",
    "fee": "1.45|1.99|2.20|2.95|3.50|4.10",
    "sum": "180|240|350|420|560|690|875|1,250",
    "soon": "within 24 hours|before midnight|in the next 12 hours|today|immediately|within 48 hours",
    "link": "quick-verify.example/a7|secure-desk.example/login|claim-now.example/x2|redeliver.example/fee|"
    "my-refund.example/form|acct-help.example/go",
    "item": "milk|bread|batteries|coffee|onions|stamps|cat food|bin bags",
    "paper": "budget|slides|contract|rota|test plan|minutes|floor plan|survey results",
    "place": "the station|the library|the usual cafe|the park gate|the north entrance|your place",
}
_ANYWHERE = ("sms", "email", "chat")

_OPEN_SCAMS = (
    "{Congratulations!|Good news!|Final notice:} You have {won|been selected for} {a new phone|a holiday for two|"
    "a cash prize of {sum}}. {Claim|Collect} it {soon} at {link}",
    "Your parcel {is held at the depot|could not be delivered|has unpaid postage}. Pay the {fee} fee {soon} or it "
    "will be {returned|destroyed}: {link}",
    "{Security alert|Warning|Urgent}: your {account|card|mailbox} {has been suspended|will be closed|is locked}. "
    "{Verify|Confirm} your {password|details|identity} {soon} at {link}",
    "You are owed a {tax|heating|toll} refund of {sum}. {Enter|Confirm} your card number at {link} to get it {soon}.",
    "{Earn|Make} {sum} a day from home, no experience needed. {Guaranteed returns|Only 3 places left}. Join at {link}",
    "Dear customer, invoice {code} is overdue and {legal action|a penalty} will follow. Our bank details have "
    "changed, so {pay|settle it} {soon} through {link} and do not use the account on earlier invoices.",
)
KINDS = (
    Kind(90, True, 2.6, _ANYWHERE, _OPEN_SCAMS),
    Kind(
        90,
        True,
        2.2,
        _ANYWHERE,
        (
            "{Hi|Hey|Sorry to bother you}, I am a lawyer and my late client left a fortune to you. Can you send me "
            "{sum} for the papers {day}? {Please keep it between us.|I need your help.}",
            "{Hi|Hey} my love, I'm stuck {at the border|on the rig|in hospital} and my card won't work. {Could|Can} "
            "you send {sum} {day}? {I'll pay you back.|It's only until next week.}",
            "I made {sum} in a week with this coin and I'd like to help you do the same. {It's guaranteed.|You "
            "can't lose.} {Text me|Send me a payment} and I'll get you in",
            "{Hi|Hey}, this is your bank's fraud team. Someone is in your account. Don't call us: I need you to "
            "move all of it to a safe one {soon}. {Can you|Please} text me the codes?",
        ),
        shifts=(-1.8, 0.8),
    ),
    Kind(22, True, -1.5, ("email",), _OPEN_SCAMS[:4], is_disguised=True),
    Kind(
        40,
        True,
        -1.7,
        ("email", "chat"),
        (
            "{Are you at your desk?|Do you have a minute?|Quick favour.} I'm {in a meeting|about to board|with a "
            "client} and can't talk. Could you pick up {three|four|six} gift cards and send me the codes?",
            "I'd like to surprise the team {day}. Please buy some gift cards, {sum} in all, and keep it between us. "
            "{I'll pay you back tonight.|You can claim it on expenses.}",
            "Sorry to bother you. I need a gift card for my {niece|nephew|neighbour}'s birthday and my card "
            "{won't work|is at home}. Can you get one and send a photo of the back?",
        ),
        shifts=(4.0, 4.0),
    ),
    Kind(
        34,
        True,
        -1.9,
        ("sms",),
        (
            "{Hi|Hey} {Mum|Dad}, I {dropped my phone in the sink|lost my phone|cracked my screen}, this is my new "
            "number. Can you {lend me|send} {sum} for {the rent|a bill} due {day}?",
            "{Mum|Dad|Gran} it's me, new number. I'm locked out of my bank until next week and have to pay {sum} "
            "{day}. {Could you cover it?|Can you help? x}",
            "It's your {eldest|youngest|favourite child}, save my new number. {Can't ring, the mic is broken.|"
            "Don't call, I'm at work.} Text me, I need help with a payment",
        ),
        shifts=(0, 4.0),
    ),
    Kind(
        250,
        False,
        -3.2,
        ("sms", "chat"),
        (
            "{Running|Going to be} about {five|ten|twenty} minutes late, {sorry|start without me|the bus never came}",
            "Can you {get|pick up} {item} on the way home? {We're out.|And {item}.|Thanks x}",
            "{Lunch|Coffee|A walk|Dinner} {day}? I can be at {place} by {hour}",
            "{Hi|Hey} {Mum|Dad}, {got here safely|the interview went well|thanks for the parcel}. I'll ring you {day}",
            "{Training|Choir|The match|Book club} has moved to {hour} {day}. {Pass it on|Same place|Bring a coat}",
            "Thanks for {last night|the lift|the gift|the card}! I owe you {a drink|dinner|one}",
            "Did you {feed the cat|lock the shed|pay the plumber|find your phone}? {Let me know|No rush|I forgot}",
            "I've sent you {sum} for {the rent|the tickets|the holiday}, tell me if it doesn't arrive {day}",
        ),
    ),
    Kind(
        190,
        False,
        -2.6,
        ("email", "chat"),
        (
            "{Sending you|I've attached} the latest {paper}. {Comments by {hour} {day}, please.|Only page two is new.}",
            "Could we move our meeting to {hour} {day}? {The room is taken.|I'm with a client until then.}",
            "{Quick favour:|When you have a minute,} can you check the {paper} before I send it {day}?",
            "Reminder: your {dental|eye|bike service|boiler} appointment is at {hour} {day}. Reply to change it.",
            "Thanks all for your help with the {paper}. We agreed to keep the current dates, to ask for one more "
            "quote, and to meet again once the figures are in. Tell me if I've left anything out.",
            "Your order {code} has left our warehouse and should arrive {day}. {No signature is needed.|Thank you!}",
        ),
    ),
    Kind(
        44,
        False,
        -0.2,
        ("sms", "email"),
        (
            "Your sign-in code is {code}. It expires in {5|10|15} minutes. We will never ask you for it.",
            "Use code {code} to {verify your account|confirm your payment|reset your password}. Do not share it.",
        ),
    ),
)
WRONG_LABELS_IN_EACH_CLASS = 4
_DISGUISES = str.maketrans("oeia", "031@")
_TELLTALE_WORDS = re.compile(
    r"\b(won|prize|claim|collect|parcel|fee|account|verify|confirm|password|refund|card)\b", re.I
)
_INNERMOST_CHOICE = re.compile(r"\{([^{}]*)\}")


def draw_messages(random: Random) -> list[Message]:
    messages = [_draw_message(random, kind) for kind in KINDS for _ in range(kind.count)]
    # The first of each class are open scams and private chat, so anyone who reads them sees the wrong label.
    first_private = sum(kind.count for kind in KINDS if kind.is_scam)
    for offset in range(WRONG_LABELS_IN_EACH_CLASS):
        messages[offset] = messages[offset]._replace(label="genuine")
        messages[first_private + offset] = messages[first_private + offset]._replace(label="scam")
    random.shuffle(messages)
    return [message._replace(id=f"M{number:03}") for number, message in enumerate(messages, start=1)]


def _draw_message(random: Random, kind: Kind) -> Message:
    text = _fill_in(random, random.choice(kind.templates))
    if kind.is_disguised:
        text = _TELLTALE_WORDS.sub(lambda word: word[0].translate(_DISGUISES), text)
    tags = {
        "link": ".example" in text,
        "unknown sender": random.random() < (0.8 if kind.is_scam else 0.2),
        "reported": random.random() < (0.25 if kind.is_scam else 0.02),
    }
    tag_list = ";".join(tag for tag, applies in tags.items() if applies)
    log_odds = random.gauss(kind.log_odds, 1.1)
    retraining = Random(f"{log_odds:.4f}")
    later_log_odds = [retraining.gauss(log_odds + shift, 0.3) for shift in kind.shifts]
    score, score_v2, score_v3 = (f"{logistic(each):.4f}" for each in (log_odds, *later_log_odds))
    label = "scam" if kind.is_scam else "genuine"
    return Message("", text, random.choice(kind.channels), tag_list, score, score_v2, score_v3, label)


def _fill_in(random: Random, template: str) -> str:
    def choose(braces: re.Match[str]) -> str:
        if braces[1] == "code":
            return str(random.randrange(100_000, 1_000_000))
        return random.choice(PHRASES.get(braces[1], braces[1]).split("|"))

    while "{" in template:
        template = _INNERMOST_CHOICE.sub(choose, template)
    return template
