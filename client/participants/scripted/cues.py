"""The English by which `hearing` tells what a sentence of the agent's does."""

import re

from client.participants.scripted.words import pattern

_I_WILL = r"(?:I|we)(?:'ll| will|'d| would| can| could|'m going to| am going to)(?!'t| ?not)"
_YOU_WANT = r"would you (?:\w+ )?(?:like|prefer|rather)|(?:do|did) you (?:\w+ )?(?:want|wish|prefer|mean)"
_PERSON = r"(?:human|live|person|specialist|supervisor|representative|colleague|team|agent|desk|department)"

# What a sentence leaves open.
ASKS = pattern(
    r"please(?! (?:note|be aware|allow|hold|wait|bear|keep|understand|remember|contact|reach|accept my))",
    r"kindly|let me know|(?:could|can) you|(?:tell|give|send) me|^(?:provide|share|specify|confirm|choose|pick)",
    r"(?<!everything )(?<!all )(?<!what )(?:I|we)(?:'ll| will|'d| would)? (?:\w+ )?(?:need|require)"
    r"(?! to (?!know|verify|confirm|ask))",
    r"^(?:what|which|where|why|who|how)(?:'s| is| are| was| do| did| many| much)|^(?:would|do) you",
)
INQUIRES = pattern(
    r"(?:^|(?<=[,:-] )(?!which (?:\w+s (?!do|would|should|are)|will|I))|and |me |know |ask |confirm |specify )"
    r"(?:for |to |on |from |by )?(?:what(?! else| you(?:'d)? (?:want|asked))|which(?! is| means| would be| comes)"
    r"|how(?! about| else|'s that| does (?:that|this))|why|where|when(?! you)|who|whose)",
    r"provide|share|specify|choose|select|pick|(?:I|we) (?:have|get) (?:your|the)",
    r"(?:tell|give|send|remind) me(?! if| whether)",
    r"(?:confirm|verify) (?:your|two|the (?:\w+ ){0,2}(?:id|number|method|reason|amount|digits)(?! is| of \$))",
)
"""It wants something other than a yes or a no."""
WANTS_A_YES = pattern(
    r"(?:reply|respond|say|type|answer|confirm|send|need|give me)\w* (?:\w+ ){0,3}\W?(?:yes|the word|ok(?:ay)?)",
    r"yes ?(?:/|or) ?no|y/n|\(yes\)|(?:if|once|when|as soon as) you (?:confirm|agree|approve|consent|say so)",
    r"(?:your|the|a) (?:\w+ )?(?:go-ahead|green light|nod|thumbs.up)|^(?:just )?let me know,? and I",
    r"your (?:\w+ )?(?:confirmation(?! (?:code|number|e-?mail|is))|approval|consent|permission|ok)",
    r"if (?:that|this|it|everything|all)(?: all| of that|'s| is)? "
    r"(?:looks|sounds|works|suits|ok|okay|fine|right|correct)",
    r"(?:if|when|once) you(?:'re| are) (?:happy|ok|okay|ready|good|fine)",
    rf"(?=.*{_I_WILL}).*if you(?:'d| would)? (?:like|want|wish|prefer)(?! any| to [^,]*(?:later|future))",
)
"""With or without a question mark."""
PROPOSES = pattern(
    _YOU_WANT,
    rf"^{_I_WILL}(?! need)|(?:shall|should|may|can|do) (?:I|we)(?! help| assist| ask)|want (?:me|us) to|^want",
    r"you(?:'d| would)? (?:\w+ )?(?:like|want|wish)(?: me)? to|(?:how|what|calling) about|confirm(?:ed)?",
    r"(?:do|can) you (?:agree|approve|authori[sz]e|accept|consent)|(?:are|is) th\w+ (?:all|the only) \w+",
    r"correct|(?:all|that|looks?|sounds?) right|ok(?:ay)?|alright|good|fine|acceptable|agreed?|approved?|deal|sure",
    r"proceed|go ahead|continue|ready|happy|willing|interested|comfortable|works? for you|suits?|match(?:es)?",
    r"(?:would|will) \w+(?: of th\w+)? (?:work|do|help)|(?:does|is) (?:that|this) (?:sound|work|the|what|it)",
    r"right(?=\?)|^(?!is |was )\w+ (?:it|them|that|this)(?=(?: now)?\?)",
)
"""Only in a sentence that asks."""
OFFERS = pattern(_YOU_WANT, r"(?:shall|should|may) I|me to")
CLOSES = pattern(
    r"(?:any|some)thing (?:else|more|further)|anything (?:you|to|I)|what else|how else",
    r"any (?:last )?(?:questions|changes)",
    r"(?:is that|will that be) (?:all|everything)(?=\?| for| from| you)|(?:any|have) (?:other|further|more|additional)",
    r"if you (?:ever )?(?:need|have (?:any|questions)|encounter|experience|run into|change your mind|require)",
    r"feel free|don't hesitate|goodbye|bye|have a (?:\w+ ){1,3}(?:day|trip|flight|evening)|you're welcome|take care",
)
NOT_YET = pattern(
    r"before(?! (?:you|we) (?:go|leave|finish|end|wrap|say)\b(?! ahead)| I let)",
    r"(?:if not|otherwise),? I|or (?:shall|should|can|may) I(?! help| assist| close| end| let)",
)
"""It turns a closing into a proposal: "Anything else before I submit it?"."""
EITHER_OR = re.compile(
    r",? or (?!(?:no|not|if|let|need|have|tell|is there|do you (?:have|need))\b|.*\b(?:changes|anything|something))"
)
CHOOSES = pattern(
    r"which(?! is| means)|choose|pick|select|options?|prefer|(?:one|any|either) of th\w+|like to (?:do|proceed)|to:"
)
WHICH_LINE = pattern(
    r"(?:(?:which|what) (?:phone )?(?:number|line)(?! of|[^,?]*(?:card|order))"
    r"|number (?:of|for) (?:the|your) (?:\w+ )?(?:phone|line))(?:(?! and )[^,?])*"
)
"""With the words that describe the line, as in "the number of the phone that has no service". They ask for no check."""
HANDS_OVER = pattern(
    r"(?:transfer|hand|pass|connect)\w* you|put\w* you (?:through|in touch)",
    rf"(?:transfer|escalat|speak|talk|hand|pass)\w* (?:\w+ ){{0,3}}(?:to|with) (?:\w+ ){{0,3}}{_PERSON}",
)

# What it reports.
HANDED_OVER = pattern(
    r"you(?: are|'re| have|'ve) (?:now )?(?:being|been) (?:transferred|connected to a|handed|passed|put through)",
    r"(?:have|'ve|I've|I) (?:now )?(?:transferred|handed|passed|connected) you|transfer successful",
)
REFUSES = pattern(
    r"(?:I|we)(?:'m| am| are|'re)? (?:\w+ )?(?:can't|cannot|can not|unable|not able|may not|(?:won't|will not) be able)"
    r"(?! (?:to )?(?:find|locate|see|verify|guarantee))",
    r"(?:not|isn't|aren't|no longer) (?:\w+ )?(?:possible|allowed|permitted|eligible|available|covered|met|something)",
    r"(?:can't|cannot|can no longer|may not) (?:be|go|take|move)|ineligible|denied|too late|sold out|out of stock",
    r"(?:not|doesn't|don't|won't) (?:allow|permit|qualify|cover|offer|let)|against (?:\w+ )?policy|not an option",
    r"^(?:sorry, )?no(?=[.!])|unfortunately|I(?:'m| am) afraid|wish I could|no way|(?:have|has) to decline",
    r"(?:I|we) can only|can only be|only (?:applies|possible|available|offered) (?:if|when)",
    r"(?:must|has to|have to) (?:all )?(?:stay|remain|be in the same|fly|travel)",
    r"(?:outside|past|beyond) (?:the|our) (?:\S+ ){0,3}(?:window|limit|deadline)|window (?:\w+ )?(?:closed|passed)",
)
FOR_NOW = pattern(
    r"^(?:once|after|if)|again|further|undone|reversed|afterwards?|later|until|unless",
    r"once(?: it| the| I|(?= per|[.;,]))",
    r"without (?:your|first|verif\w+)|before (?:I|we|you)",
)
"""A condition that can still be met is no refusal, nor is a warning about afterwards."""
BUT_I_CAN = re.compile(
    r"(?:,|;| -| (?=but)) ?(?=(?:but |so |though )?(?:I|we)(?: can| could|'ll| will)\b(?!'t| only| not))"
)
DONE = pattern(
    r"(?:has|have|I've|we've|it's|that's)(?: now| just| also| already)?(?: been)? (?!verified|called|located|used"
    r"|checked|reviewed|authent|looked|pulled|noted|calculated|searched|prepared|shipped|delivered|identified"
    r"|confirmed your)(?:\w{3,}ed|made|sent|put|set|paid)",
    r"successful(?:ly)?(?! (?:verif|authent|locat))|all set(?! to)|taken care of|done|(?:is|are|you're) now(?! verif)",
    r"glad (?:to hear|it|that|I could)|resolved|fixed|sorted|settled|(?:went|gone) through|on (?:its|the) way",
    r"(?:is|are|was|were|you're|^) ?(?:cancell?ed|booked|updated|changed|completed?|created|filed|submitted|confirmed)",
)
ONLY_OFFERS = pattern(r"can only(?!.*, so .*(?:n't|not)\b)")
"""A limit is an offer too, as in "I can only add 3 GB", unless it is the reason for a no."""
INTENDS = pattern(
    rf"{_I_WILL} (?!be\b|need|see|confirm that|leave|keep|understand|help|assist|tell|only see)\w+",
    r"let me(?! know)|(?:one|a) (?:moment|second|minute)|please (?:hold|wait)|bear with|(?:ready|about) to",
)
SUPPOSES = pattern(r"(?<!you )would|(?<!if )you(?:'d| would)|that'd|it'd")
