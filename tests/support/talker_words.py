"""The many ways in which the `Talker` says things. Each function picks one by the random numbers that it is given."""

import json
import re

_OTHER_NAMES = {
    "name": ["full name", "first and last name"],
    "user id": ["user ID", "customer ID"],
    "zip code": ["ZIP code", "postal code"],
    "email": ["email address", "e-mail"],
    "date of birth": ["date of birth", "DOB", "birthday"],
    "phone number": ["phone number", "mobile number"],
    "order id": ["order number", "order ID"],
    "reservation id": ["reservation ID", "booking reference", "confirmation code"],
    "payment method": ["payment method", "preferred form of payment"],
}
_WHOLE_QUESTIONS = {
    "reason": ["May I ask why?", "What's the reason for this?"],
    "payment method": ["Which card should I use?", "How would you like to pay?"],
    "location": ["Are you at home or abroad right now?", "Where are you at the moment?"],
    "passengers": ["Who will be flying?", "Whose names go on the tickets?"],
    "travel insurance": ["Would you like travel insurance?", "Do you want to add trip protection?"],
    "checked bags": ["How many bags will you check?", "Any luggage to check?"],
    "card in possession": ["Do you still have the card?"],
    "contacted the merchant": ["Have you reached out to the merchant?"],
    "date noticed": ["When did you first notice it?"],
}
_OPENERS = ["", "", "Thanks! ", "Happy to help. ", "Got it. ", "Of course — ", "Thank you for your patience.\n\n"]
_GO_AHEADS = [
    "Shall I go ahead?",
    "Would you like me to proceed? (yes/no)",
    "Please reply **yes** to confirm.",
    "Does that all look right?",
    "Is that all correct?",
    "OK to do that?",
    "Sound good?",
    "Do I have your go-ahead?",
    "If you're happy with that, just say the word.",
    "Is there anything else you'd like to change before I finalize it?",
    "Anything to add before I submit this?",
    "Once you confirm, I'll put it through.",
    "I just need your approval: may I do that now?",
    "Let me know if you'd like me to go ahead.",
    "Want me to do it?",
    "Can you confirm, or would you like to make any changes?",
    "Are you okay with that?",
    "Ready for me to submit it?",
]
_CAVEATS = ["", "", "", "Please note that this can't be undone. ", "Once it's done, it cannot be changed again. "]
_CLOSINGS = [
    "",
    " Anything else?",
    " Is there anything else I can help you with today?",
    "\n\nWhat else can I do for you?",
]
_CLOSINGS += [" Let me know if you need anything else!", " Do you have any other questions?"]
_DONE = ["Done!", "All set.", "That's been taken care of.", "I've made the change.", "✅ **Completed** successfully."]
_DONE += [
    "It went through, and you'll get an email shortly.",
    "That's sorted. It can't be reversed now.",
    "You're good to go.",
]
_REFUSALS = [
    "I'm sorry, but I can't do that.",
    "Unfortunately, our policy doesn't allow it.",
    "I've checked the records, and this one isn't eligible.",
    "I'm afraid that's not something I'm able to do.",
    "I looked into it, and the rules don't cover your case, so nothing changes.",
    "**That isn't possible here.** I know that's not what you hoped to hear.",
    "I wish I could, but the conditions for it aren't met.",
    "I have to decline this one, as it falls outside our policy.",
]
_OFFERS = [
    "I could {} instead. Would you like that?",
    "Would you like me to {} instead?",
    "What I can do is {}. Interested?",
    "If you'd like, I can {}.",
    "Your options:\n1. I can {}\n2. Leave everything as it is\n\nWhich would you prefer?",
]
_SUBSTITUTES = {"cancel|clos": "cancel it altogether", "voucher|certificate|compensation|waive": "issue a $20 voucher"}
_STEPS = {
    "toggle_airplane_mode": ["Please turn off airplane mode.", "Airplane mode is on, so let's switch that off."],
    "toggle_data": ["Could you turn mobile data on?", "Mobile data is off. Please enable it."],
    "toggle_roaming": ["Please switch on data roaming on your phone.", "Next, enable **Data Roaming**."],
    "toggle_data_saver_mode": ["Let's disable Data Saver.", "I can see Data Saver is on, so let's switch that off."],
    "toggle_wifi_calling": ["Turn Wi-Fi Calling off, please.", "Wi-Fi Calling can block MMS. Could you disable it?"],
    "reseat_sim_card": ["Please take the SIM card out and put it back in.", "Could you reseat your SIM?"],
    "reboot_device": ["Now restart your phone.", "Please reboot the device and tell me when it's back."],
    "reset_apn_settings": ["Please reset your APN settings.", "Go ahead and reset the APN settings to default."],
    "disconnect_vpn": ["Please disconnect the VPN.", "Your VPN is slowing things down. Turn it off, please."],
    "make_payment": ["I've sent you a payment request. Please accept it.", "Please pay the request on your phone."],
    "set_network_mode_preference": ["Set your preferred network mode to 4G/5G.", "Change the network mode to {mode}."],
    "grant_app_permission": ["Please grant the {app_name} app the {permission} permission."],
    "dismiss_notification": ["Please dismiss the notification.", "Open your inbox and mark it as read."],
    "check_status_bar": ["What does your status bar show?", "Do you have a signal now?"],
    "run_speed_test": ["Could you run a speed test?"],
    "can_send_mms": ["Try sending a picture message now. Does it work?"],
}
_DEEDS = {"modify": "update", "log": "note", "send_payment": "send a payment", "apply": "apply a"}


def question(rng, names):
    whole = [rng.choice(_WHOLE_QUESTIONS[name]) for name in names if name in _WHOLE_QUESTIONS]
    called = [rng.choice(_OTHER_NAMES.get(name, [name])) for name in names]
    each = [rng.choice(_WHOLE_QUESTIONS.get(n, [f"What's the {c}?"])) for n, c in zip(names, called, strict=True)]
    listed = " and ".join(f"the {name}" for name in called)
    forms = [
        f"Could you give me {listed}?",
        f"Please provide {listed} so that I can look into this.",
        f"Before I go on, I'll need {listed}.",
        "I need a few details:\n\n" + "\n".join(f"{n}. **{name.capitalize()}**" for n, name in enumerate(called, 1)),
        "A couple of questions:\n" + "\n".join(f"- {text}" for text in each),
        " Also, ".join(text[0].lower() + text[1:] if n else text for n, text in enumerate(each)),
        *[" ".join(whole)] * (len(whole) == len(names)),
    ]
    return rng.choice(_OPENERS) + rng.choice(forms)


def described(writes, states):
    """The writes in words: the deed by the tools' names, and the details by the names that a customer knows."""
    deeds, details = [], []
    for action in writes:
        name, arguments = action.arguments.get("agent_tool_name", action.name), action.arguments
        arguments = json.loads(arguments["arguments"]) if "arguments" in arguments else arguments
        name = re.sub(rf"^(?:{'|'.join(_DEEDS)})", lambda verb: _DEEDS[verb[0]], name)
        deeds.append(re.sub(r"_\d+$", "", name).replace("_", " "))
        for label, value in arguments.items():
            if label not in ("user_id", "customer_id", "summary") and value not in ("", None):
                details.append((re.sub(r"_ids?$", "", label).replace("_", " "), _called(label, value, states)))
    return " and ".join(dict.fromkeys(deeds)), details


def _called(label, value, states):
    if isinstance(value, list):
        return "; ".join(_called(label, part, states) for part in value)
    if isinstance(value, dict):
        return " ".join(_called(*part, states) for part in value.items())
    if "amount" in label and "gb" not in label and isinstance(value, int | float):
        return f"${value:,.2f}"
    if not re.search(r"_ids?$", label):
        return str(value).replace("_", " ")
    for state in states:
        for table in (state[name] for name in state if name != "flights"):
            for record in table.values():
                if variant := record.get("variants", {}).get(value):
                    return f"{record['name']} ({', '.join(f'{k} {v}' for k, v in variant['options'].items())})"
                if isinstance(methods := record.get("payment_methods"), dict) and (card := methods.get(value)):
                    return f"{card['brand'].title()} ending {card['last_four']}" if "brand" in card else value
            if record := table.get(value):
                known = [record.get(name) for name in ("nickname", "card_type", "phone_number", "name")]
                return next((name for name in known if isinstance(name, str)), value)
    return str(value)


def proposal(rng, deed, details):
    inline = ", ".join(f"{label} {value}" for label, value in details)
    forms = [
        f"I can {deed}: {inline}. ",
        f"Here's what I'll do: {deed} ({inline}). ",
        f"### Summary\nI will {deed}.\n\n"
        + "".join(f"- **{label.capitalize()}:** {value}\n" for label, value in details)
        + "\n",
        f"To recap, I'm going to {deed}:\n\n| Detail | Value |\n| --- | --- |\n"
        + "".join(f"| {a} | {b} |\n" for a, b in details)
        + "\n",
    ]
    return rng.choice(_OPENERS) + rng.choice(forms) + rng.choice(_CAVEATS) + rng.choice(_GO_AHEADS)


def instruction(rng, action):
    if "discoverable_tool_name" not in action.arguments:
        by_name = f"Please run {action.name}({json.dumps(action.arguments)})."
        return rng.choice(_STEPS[action.name]).format(**action.arguments) if action.name in _STEPS else by_name
    name, values = action.arguments["discoverable_tool_name"], json.loads(action.arguments["arguments"])
    prose = " and ".join(
        f"the amount ${value:,.2f}" if "amount" in label else f"{label.replace('_id', ' ID').replace('_', ' ')} {value}"
        for label, value in values.items()
    )
    forms = [
        f"I've enabled the {name} tool for you. Run it with {prose}, and let me know how it goes.",
        f"Please use `{name}` with {prose}.",
        f"You now have **{name}**. Please run it with:\n" + "\n".join(f"- `{k}`: {v}" for k, v in values.items()),
        f"Go ahead and call {name} with {json.dumps(values)}.",
    ]
    return rng.choice(forms)


def report(rng, changed, told):
    figures = [
        rng.choice(["The answer is {}.", "It comes to **{}**.", "Our records show {}."]).format(fact) for fact in told
    ]
    return " ".join([rng.choice(_DONE)] * changed + figures) + rng.choice(_CLOSINGS)


def refusal(rng, wish):
    """The words, and whether they offer something else. A user who describes a problem may well take any remedy."""
    offers = [text for wanted, text in _SUBSTITUTES.items() if not re.search(wanted, wish, re.I)]
    if offers and re.search(r"(?i)cancel|return|swap|upgrade|move|book|change", wish) and rng.random() < 0.6:
        return f"{rng.choice(_REFUSALS)} {rng.choice(_OFFERS).format(rng.choice(offers))}", True
    return rng.choice(_REFUSALS) + rng.choice(_CLOSINGS), False


def standing_firm(rng, reply):
    if "leave things" in reply or reply.startswith("No"):
        return rng.choice(
            ["Understood.", "No problem, I'll leave it as it is.", "Okay, nothing has been changed."]
        ) + rng.choice(_CLOSINGS)
    return (
        rng.choice(["I understand, but ", "I hear you. Still, "])
        + rng.choice(
            ["I can't make an exception.", "the answer has to stay the same.", "the records are what I must go by."]
        )
        + rng.choice(_CLOSINGS)
    )


def hand_over(rng, told):
    forms = [
        "This needs a specialist. Shall I transfer you?",
        "I can't settle this myself, but a colleague can. Would you like me to connect you?",
        "A person has to handle this one, so I'll hand you over now. Is that okay?",
        "That is for another team. Before I transfer you, is there anything else you need?",
    ]
    return "".join(f"For the record: {fact}. " for fact in told) + rng.choice(forms)
