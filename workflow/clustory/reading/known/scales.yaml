# The usual scales of answers, from least to most. Answers joined by | share a step.
# The setting `vocabulary.scales` adds more.

# Such as from "strongly disagree" to "strongly agree". A degree may also follow its word.
two_sided:
  degrees:
    - extremely|completely|totally
    - strongly|very|highly
    - ""
    - moderately|mostly|fairly|quite
    - somewhat|slightly|mildly|rather|partly|tend to|a little
  middle: neutral|neither|undecided
  poles:
    - [disagree, agree]
    - [dissatisfied|unsatisfied, satisfied]
    - [unlikely, likely]
    - [unimportant, important]
    - [difficult|hard, easy]
    - [unhappy, happy]
    - [uncomfortable, comfortable]
    - [inaccurate|untrue|false, accurate|true]
    - [negative, positive]
    - [oppose|disapprove, support|favor|favour|approve]
    - [dislike, like]

# Such as from "not at all important" to "extremely important".
one_sided:
  degrees: [not at all, not, not very|not so|not too, slightly|a little, somewhat, moderately|fairly, "", quite, very,
    extremely|completely]
  qualities: important|likely|satisfied|useful|helpful|confident|interested|concerned|familiar|effective|well

listed:
  - [never, almost never|very rarely|hardly ever, rarely|seldom, occasionally, sometimes, about half the time, fairly often,
    often|frequently, very often|very frequently, usually|most of the time, almost always, always|all the time|all of the time]
  - [none of the time, a little of the time, some of the time, most of the time, all of the time]
  - [never, yearly|once a year, less than monthly, monthly|once a month, weekly|once a week, several times a week,
    daily|every day|once a day]
  - [not at all, several days, more than half the days, nearly every day]
  - [not at all|none at all, very little, a little|a little bit|slightly, somewhat|some, moderately|a moderate amount,
    quite a bit, a lot|very|very much, extremely|a great deal]
  - [terrible, very poor|very bad, poor|bad, below average, fair, average|ok|okay|neutral|acceptable, above average, good,
    very good, excellent, outstanding]
  - [none|absent, minimal, mild, moderate, severe, very severe|extreme]
  - [none, very low, low, medium|moderate|average, high, very high]
  - [much worse, worse, somewhat worse|slightly worse, same|about the same|no change, somewhat better|slightly better, better,
    much better]
  - [definitely not, probably not, might or might not|maybe|possibly, probably|probably yes, definitely|definitely yes]
  - [stimme überhaupt nicht zu|stimme gar nicht zu, stimme nicht zu, stimme eher nicht zu, neutral|weder noch|teils teils,
    stimme eher zu, stimme zu, stimme voll zu|stimme voll und ganz zu]
  - [pas du tout d'accord, pas d'accord, plutôt pas d'accord, neutre|ni d'accord ni pas d'accord, plutôt d'accord, d'accord,
    tout à fait d'accord]
  - [totalmente en desacuerdo, muy en desacuerdo, en desacuerdo, neutral|ni de acuerdo ni en desacuerdo, de acuerdo,
    muy de acuerdo, totalmente de acuerdo]
