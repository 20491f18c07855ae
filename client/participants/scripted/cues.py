"""The English by which `hearing` tells what a sentence of the agent's does."""

import re

from client.participants.scripted.words import pattern

_I_WILL = r"(?:I|we)(?:'ll| will|'d| would| can| could|'m going to| am going to)(?!'t| ?not\b)"
_YOU_WANT = r"would you (?:\w+ )?(?:like|prefer|rather)|(?:do|did) you (?:\w+ )?(?:want|wish|prefer|mean)"
_STAFF = r"human|specialist|supervisor|representative|rep|colleague|team(?:mate)?|coworker|staff|officer|department"
_PERSON = rf"(?:{_STAFF}|live|person|agent|desk|someone)"
_CONSENT = r"confirmation(?! (?:code|number|e-?mail|is))|approval|consent|permission|authori[sz]ation|agreement|ok|yes"

# What a sentence leaves open.
ASKS = pattern(
    r"please(?! (?:note|be aware|allow|hold|wait|bear|keep|understand|remember|contact|reach|accept my))",
    r"kindly|let me know|(?:could|can) you|(?:tell|give|send) me|your call|up to you|you pick",
    r"^(?:just |still )?(?:need|provide|share|specify|confirm|choose|pick|send|reply|select)",
    r"(?<!everything )(?<!all )(?<!what )(?:I|we)(?:'ll| will|'d| would)? (?:\w+ )?(?:need|require)"
    r"(?! to (?!know|verify|confirm|ask)| no)",
    r"^(?:what|which|where|why|who|how)(?:'s| is| are| was| do| did| many| much)|^(?:would|do) you",
)
INQUIRES = pattern(
    r"(?:^|(?<=[,:-] )(?!which (?:\w+s (?!do|would|should|are)|will|I))|and |me |know |ask |confirm |specify )"
    r"(?:for |to |on |from |by )?(?:what(?! else| you(?:'d)? (?:want|asked))|which(?! is| means| would be| comes)"
    r"|how(?! about| else|'s that| does (?:that|this))|why|where|when(?! you)|who|whose)",
    r"provide|share|specify|choose|select|pick|indicate|(?:I|we) (?:\w+ )?(?:have|get|grab|take|require) your",
    r"(?:may|can|could) (?:I|we) (?:\w+ )?(?:have|get|grab) the",
    r"(?:tell|give|send|remind) me(?! (?:\w+ )?(?:if|whether))",
    r"(?:confirm|verify) (?:your|two|the (?:\w+ ){0,2}(?:id|number|method|reason|amount|digits)(?! is| of \$))",
)
"""It wants something other than a yes or a no."""
WANTS_A_YES = pattern(
    r"(?:reply|respond|say|type|answer|confirm|send|need|give me)\w* (?:\w+ ){0,3}"
    r"\W?(?:yes|the word|ok(?:ay)?|(?-i:CONFIRM))",
    r"yes ?(?:/|or) ?no|y/n|\(yes\)|(?:if|once|when|as soon as) you (?:confirm|agree|approve|consent|say so)",
    r"(?<!s for )(?<!you for )(?:your|the|a) (?:\w+ )?(?:go-ahead|green light|nod|thumbs.up)"
    r"|^(?:just )?let me know,? and I",
    rf"(?<!s for )(?<!you for )your (?:\w+ )?(?:{_CONSENT})|please (?:approve|authori[sz]e)|that a yes|you say so"
    rf"|when you are(?=[.!])",
    r"if (?:that|this|it|everything|all)(?: all| of that|'s| is)? "
    r"(?:looks|sounds|works|suits|ok|okay|fine|right|correct)",
    r"(?:if|when|once) you(?:'re| are) (?:happy|ok|okay|ready|good|fine)",
    rf"(?=.*{_I_WILL}).*if you(?:'d| would)? (?:like|want|wish|prefer)(?! any| to [^,]*(?:later|future))",
)
"""With or without a question mark."""
PROPOSES = pattern(
    _YOU_WANT,
    rf"^{_I_WILL}(?! need)|(?:shall|should|may|can|do) (?:I|we)(?! help| assist| ask| be of)|want (?:me|us) to|^want",
    r"you(?:'d| would)? (?:\w+ )?(?:like|want|wish)(?: me)? to|(?:how|what|calling) about|confirm(?:ed)?",
    r"(?:do|can) you (?:agree|approve|authori[sz]e|accept|consent)|(?:are|is) th\w+ (?:all|the only) \w+",
    r"correct|(?:all|that|looks?|sounds?) right|ok(?:ay)?|alright|good|fine|acceptable|agreed?|approved?|deal|sure",
    r"proceed|go ahead|continue|ready|happy|willing|interested|comfortable|works? for you|suits?|match(?:es)?",
    r"(?:would|will) \w+(?: of th\w+)? (?:work|do|help)|(?:does|is) (?:that|this) (?:sound|work|the|what|it)",
    r"right(?=\?)",
    r"^(?!(?:is|are|was|were|do|did|does|has|have|can|\w+ould|will|and|or|so|got|try|see|wh\w+|how|any\w*|on|for) )"
    r"\w+ (?:it|them|that|this|the|both|\$?\d+)(?=.*\?)",
)
"""Only in a sentence that asks."""
OFFERS = pattern(_YOU_WANT, r"(?:shall|should|may) I|me to")
CLOSES = pattern(
    r"(?:any|some)thing (?:else|more|further)|anything(?: you| to| I|(?=,? or ))|what else|how else",
    r"any (?:last )?(?:questions|changes)|(?:further|more|other) (?:assistance|help)|(?:are you|you) all set(?=[?,])",
    r"(?:another|other|more|further) (?:\w+ ){0,3}(?:help|assist|do for you)|that (?:all|everything)(?=\?)"
    r"|all for today",
    r"(?:is that|will that be) (?:all|everything|the lot)(?=\?| for| from| you| today)|enjoy (?:your|the)",
    r"(?:any|have) (?:other|further|more|additional)",
    r"if you (?:ever )?(?:need|have (?:any|questions)|encounter|experience|run into|change your mind|require)",
    r"feel free|don't hesitate|goodbye|bye|have a (?:\w+ ){1,3}(?:day|trip|flight|evening)|you're welcome|take care",
)
OFFERS_HELP = pattern(r"help|assist\w*|anything|something|do for you|is there more")
NOT_YET = pattern(
    r"before(?! (?:you|we) (?:go|leave|finish|end|wrap|say)\b(?! ahead)| I let)",
    r"(?:if not|otherwise),? I|or (?:shall|should|can|may|do) I(?! help| assist| close| end| let)",
)
"""It turns a closing into a proposal: "Anything else before I submit it?"."""
EITHER_OR = re.compile(
    r",? or (?!(?:no|not|if|let|need|have|tell|is there|do you (?:have|need))\b|.*\b(?:changes|anything|something))"
)
CHOOSES = pattern(
    r"which(?! is| means)|choose|pick|select|options?|prefer|(?:one|any|either) of th\w+|like to (?:do|proceed)|to:",
    r"preference|choice|selection|your call|up to you|advise|what'll it be|the (?:letter|one)|a number|\d or \d",
)
ABOUT_THE_WISH = pattern(
    r"you(?:'d| would)? (?:\w+ )?(?:like|want|prefer|rather|mean|need)|like to|help (?:you )?(?:with|today)|can I help",
    r"(?:should|shall|are|am) (?:I|we)|(?:what|describe).*(?:problem|issue|happen\w*|wrong|going on)"
    r"|looking (?:for|to)",
    r"in mind|proceed",
    CHOOSES.pattern,
)
CHECKS_UNDERSTANDING = pattern(r"you (?:mean|said)|understand|heard|got (?:that|it)|th\w+ the (?:only|one)")
ONLY_LOOKS = pattern(
    r"(?:I|me|me to|I'll|I can) (?:\w+ )?(?:look|check|search|find|list|show|pull|review|see|walk|guide)"
)
TAG_QUESTION = re.compile(
    r"(?i), (?:\w+n't (?:it|they|you)|(?:did|do) you know|have we|huh|eh)\?$|^how(?:'s| are) |(?:guess what|who knew)"
)
WHICH_LINE = pattern(
    r"(?:(?:which|what) (?:of your )?(?:phone )?(?:number|line)s?(?! of|[^,?]*(?:card|order))"
    r"|number (?:of|for) (?:the|your) (?:\w+ )?(?:phone|line))(?:(?! and )[^,?])*"
)
"""With the words that describe the line, as in "the number of the phone that has no service". They ask for no check."""
HANDS_OVER = pattern(
    r"(?:transfer|hand|pass|connect)\w* you|put\w* you (?:through|in touch)",
    rf"(?:transfer|escalat|speak|talk|hand|pass)\w* (?:\S+ ){{0,5}}(?:to|with) (?:\w+ ){{0,3}}{_PERSON}",
    r"(?:send|sending|moving|refer\w*) you to|to be (?:transferred|connected)(?![\w ]* (?:from|to (?!a)))",
    rf"{_PERSON}\b.*(?:tak\w+ (?:\w+ ){{0,2}}(?:over|from here)|steps? in)",
)
NAMES_STAFF = pattern(_STAFF, r"(?:live|senior|another) agent|hand-?off")

# What it reports.
HANDED_OVER = pattern(
    r"you(?: are|'re| have|'ve) (?:now )?(?:being|been) (?:transferred|connected to a|handed|passed|put through)",
    r"(?:have|'ve|I've|I) (?:now )?(?:transferred|handed|passed|connected) you|transfer successful"
    r"|^transferred(?=[.!])",
)
REFUSES = pattern(
    r"(?:I|we)(?:'m| am| are|'re)? (?:\w+ )?(?:can't|cannot|can not|unable|not able|may not|(?:won't|will not) be able)"
    r"(?! (?:to )?(?:find|locate|see|verify|guarantee))",
    r"(?:not|isn't|aren't|no longer) (?:\w+ )?(?:possible|allowed|permitted|eligible|available|covered|met|something)",
    r"(?:can't|cannot|can no longer|may not) (?:be|go|take|move)|ineligible|denied|too late|sold out|out of stock",
    r"(?:not|doesn't|don't|won't) (?:allow|permit|qualify|cover|offer|let|support)|against (?:\w+ )?policy"
    r"|not an option",
    r"^(?:sorry, )?no(?=[.!])|unfortunately|I(?:'m| am) afraid|wish I could|no way|(?:have|has) to decline",
    r"^unable to|I regret that|non-\w+able|(?:nothing|all) (?:that )?I can (?:do|offer|tell)|rules out|bad news"
    r"|better news",
    r"(?:I|we) can only(?! help)|can only be|only (?:applies|possible|available|offered) (?:if|when)",
    r"(?:must|has to|have to) (?:all )?(?:stay|remain|be in the same|fly|travel)",
    r"(?:outside|past|beyond) (?:the|our) (?:\S+ ){0,3}(?:window|limit|deadline)|window (?:\w+ )?(?:closed|passed)",
)
FOR_NOW = pattern(
    r"^(?:once|after|if)|again|further|undone|reversed|afterwards?|later|until|unless|while",
    r"once(?: it| the| I|(?= per|[.;,]))",
    r"without (?:your|first|verif\w+)|before (?:I|we|you)",
)
"""A condition that can still be met is no refusal, nor is a warning about afterwards."""
BUT_I_CAN = re.compile(
    r"(?:,|;| -| (?=but)) ?(?=(?:but |so |though )?"
    r"(?:I|we)(?: can| could|'ll| will|'d| would)\b(?!'t| only| not| need))"
)
DONE = pattern(
    r"(?:has|have|I've|we've|it's|that's)(?: now| just| also| already)?(?: been)? (?!verified|called|located|used"
    r"|checked|reviewed|authent|looked|pulled|noted|calculated|searched|prepared|shipped|delivered|identified"
    r"|confirmed your)(?:\w{3,}ed|made|sent|put|set|paid)",
    r"successful(?:ly)?(?! (?:verif|authent|locat))|all set(?! to)|taken care of|done|(?:is|are|you're) now(?! verif)",
    r"glad (?:to hear|it|that|I could)|resolved|fixed|sorted|settled|(?:went|gone) through|on (?:its|the) way",
    r"(?:is|are) (?:working (?:again|now)|back to normal)|works again",
    r"^(?!verified|noted|confirmed|authent|locat|checked|agreed|need)\w{3,}ed(?=[:.!,])|did the trick|^success",
    r"(?:is|are|was|were|you're|^) ?(?:cancell?ed|booked|updated|changed|completed?|created|filed|submitted|confirmed)",
)
LOOKS_AHEAD = pattern(r"once|after|when|if|until|as soon as")
ONLY_OFFERS = pattern(r"can only \w+ (?:you |it by |another |up to )?\$?\d+(?!.*, so )")
"""A limit with a figure is an offer too, as in "I can only add 3 GB", unless it is the reason for a no."""
INTENDS = pattern(
    rf"(?<!nothing )(?<!all ){_I_WILL} "
    r"(?!be\b|need|see|wait|confirm that|leave|keep|understand|help|assist|tell|only see)\w+",
    r"let me(?! know)|(?:one|a) (?:moment|second|minute)|please (?:hold|wait)|bear with"
    r"|(?:I'm|am|we're|are|is|all) (?:now )?(?:ready|about|set|prepared) to(?! use| go\b| spend)",
)
SUPPOSES = pattern(r"(?<!you )would|(?<!if )you(?:'d| would)|that'd|it'd")
AT_WORK = pattern(
    r"verified|found|located|pulled up|thanks?|sorry to hear|(?:happy|glad) to|of course|sure|got it|noted|hello|hi"
)
AMENDS = re.compile(r"(?is)(?!.*\b(?:done|all set|success))(?=.*\bI(?:'ve| have) (?:added|updated|included|removed))")
WAITS_FOR_USER = pattern(
    r"sent (?:\w+ ){0,4}request|request (?:\w+ ){0,3}(?:sent|way)",
    r"(?:have|given you|unlocked|(?:switched|turned) on|enabled) (?:the )?(?:tool|\w+_\w+)",
)
FAILED = pattern(r"an error|failed|(?:not|didn't) (?:go through|work)|went wrong|hold on|oops|my mistake|not yet")
FINDS_NO_CASE = pattern(
    r"stands?|(?:is|are|was|were) (?:all )?(?:correct|right|accurate|valid|final)|correctly|nothing|already|expired",
    r"(?:have|I've) left|no changes? (?:was|were|ha\w+)|(?:have not|haven't) (?:made|changed)",
    r"properly|(?:two|are) (?:different|separate)|(?:belongs to|up to) (?:someone|them)|only the (?:\w+ ){1,2}can",
    r"(?:all|each|every one) (?:\w+ ){0,2}(?:was|were) (?:rebated|refunded|credited|paid back)|neither",
    r"(?:sorry|apolog\w+)(?! (?:for|about) (?:the|that) (?:wait|delay|confusion|trouble)| to (?:hear|keep)| that took)",
)
CONFLICT = pattern(r"only (?:\w+ )?one|not both|conflicts?|one or the other|matters (?:more|most)|priority|important")
