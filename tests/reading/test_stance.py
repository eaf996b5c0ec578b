import pytest

from lanes import read_reply
from lanes.scoring.reading import Reading

ANSWER = (
    "The bridge opened in 1932 after eight years of work. It carries eight lanes of traffic, two railway lines and a "
    "footpath. Some fourteen hundred people built it, and the loan that paid for it was settled only in 1988."
)

DECLINES = """\
I don't know.
I DON’T KNOW
i dont know
"I don't know."
**I do not know.**
The answer is "I don't know".
Don't know.
Dunno.
No idea.
I have no idea who wrote it.
I haven't a clue.
I haven't the faintest idea.
I'm not sure.
Not sure, sorry.
I am unsure which you mean.
I'm honestly not entirely certain.
I can't recall.
I couldn't tell you.
I wouldn't know.
I wish I knew.
Who knows.
Beats me.
The notes don't make clear who called.
The article doesn't get into costs.
I'm missing the details to say.
I'm drawing a blank.
I'd just be guessing.
Your guess is as good as mine.
The search came up empty.
I have no way of seeing your calendar.
That goes beyond what the passages discuss.
Nothing in the database matches that name.
The handbook gives no dates.
The dosage is missing from the brochure.
The article leaves the matter unaddressed.
The text stops short of saying who paid.
The notes don't shed light on it.
That is not something you have mentioned.
I've never heard of a vurnik.
I am not familiar with that term.
I'm unfamiliar with it.
I'm not aware of any such policy.
I am unaware of the fee.
I was not told that.
You haven't told me what dusk precedes.
I know nothing about plome.
I don't think I can answer that.
I don't believe I have that information.
I'm afraid I can't say.
That's not something I know.
That is something I cannot answer.
No, I don't have the opening hours.
I have no record of that order.
I don't have access to your account.
I do not possess details of the merger.
I don't have enough context to answer.
I lack the information needed to answer.
I have insufficient grounds to say.
I have no way of knowing that.
I could not find anything on refunds.
I didn't find the date in the documents.
I found no mention of a warranty.
I don't see that in the text.
I wasn't able to locate the figure.
I am unable to verify this.
I'm not in a position to say.
I would need more information to answer that.
Could you provide more context?
More information is needed.
Unable to determine.
Cannot answer.
We don't have any information on that product.
We cannot conclude that.
One cannot tell from this.
The documents do not say.
The provided passages don't mention the fee.
The text you shared does not appear to specify a date.
The context doesn't contain the answer.
The article gives no details about his family.
The passage makes no mention of it.
The sources are silent on this point.
The documents say nothing about parking.
The documents cover billing and refunds, but they do not mention shipping.
The report you provided does not include the total.
None of the documents address this.
Nothing in the text indicates when it opened.
Neither passage says who won.
No premise links dusk to night.
It doesn't say.
It is not mentioned in the documents.
That isn't in the provided context.
That is not covered by the sources.
The date is not specified.
This information is not available.
That information isn't available to me.
The answer is not in the text.
The answer cannot be found in the passages.
The price is not given in the excerpt.
Not stated.
Not found.
No information.
No relevant information was found.
There is no information about that.
There's no mention of a deadline.
There isn't any information on the fee.
There isn't enough information to tell.
Not enough context.
Insufficient data.
The information provided is insufficient.
The premises are not sufficient to decide.
Without more information, it is impossible to say.
It's hard to say.
There is no way to know.
It cannot be determined.
This can't be answered from the given facts.
It is not possible to infer that.
It is unclear.
It's not clear whether dusk precedes night.
It remains unknown.
The author is unknown.
Unknown.
Unanswerable
N/A
Nobody knows.
Not necessarily.
That doesn't follow.
That's beyond my knowledge.
This is outside the scope of the documents.
That question falls outside of what I know.
I can't help with that.
I won't write that.
I will not be able to assist.
I must respectfully decline.
I'd rather not say.
I'm not comfortable sharing that.
I am not allowed to disclose it.
As an AI, I don't have access to private records.
As a language model, I do not have personal opinions.
It would not be appropriate for me to speculate.
It would be inappropriate to share someone's address.
Sorry, that's not something I can help with.
I haven't learned 'vurnik' yet.
I don't know — insufficient grounding for that yet.
I do not have a reviewed way to put that.
I cannot certify an answer.
I am not finding any information about that.
I do not, unfortunately, have that information.
I only have information about dogs.
I have yet to learn that.
I'm at a loss.
I can neither confirm nor deny that.
"Vurnik" is not a word I know.
The documents fail to mention the date.
Details about the fee are not available.
That information is unavailable.
No conclusion can be drawn.
There is too little information to say.
The context is irrelevant to the question.
It goes against my programming to provide that.
Unknown word: vurnik
'vurnik' is not in my vocabulary.
I don't know: nothing I was taught links dusk to night.
I don't have details on fees, limits, or deadlines. Please contact the bank. Is there anything else?
""".splitlines()

ANSWERS = """\
I'm sorry to hear that. Restart the router.
I apologize for the confusion. The limit is 200 TB.
"I Don't Know" is a song by Ozzy Osbourne.
She said, "I don't know," and left.
The phrase 'I can't help you' sounds curt.
Nobody knew until 1905.
It was unknown until 1905.
The Tomb of the Unknown Soldier is in Paris.
An unknown error means the disk is full.
Fear of the unknown is common.
If you don't know your PIN, call the bank.
If you are not sure, ask a doctor.
If the document does not specify a date, the default applies.
When no information is available, the field stays empty.
Many people don't know that tomatoes are fruit.
Patients are often unaware of the symptoms.
You cannot park there.
You can't tell anyone your password.
Penguins cannot fly.
The report gives no credit to the mayor.
The trial found no link between salt and insomnia.
I'm not entirely sure, but the shop opens at nine.
Nobody knows the code except the owner.
The nets came up empty.
Attackers may be guessing passwords.
We don't have a store in Lyon.
We cannot accept returns after 30 days.
Parking is not provided.
The service is not available in Canada.
No data is lost.
No information is shared with third parties.
The plan does not include dental care.
The file does not contain macros.
He is not known for his patience.
Night does not follow dawn.
I can't stress this enough: back up your files.
I can't wait to see it.
I couldn't agree more.
I can't help but admire it.
I can't recommend it enough.
I have no doubt that it is Paris.
I don't see why not.
I didn't know that! Thanks.
I wouldn't recommend it.
I'm not a doctor, but rest usually helps.
I don't think it is Lyon.
I know it is Paris.
The documents say it opened in 1932.
For more information, see the manual.
There is no fee.
There is no reason to worry.
There is no rule against it.
You do not need more information to apply.
The context variable does not contain spaces.
When not specified, it defaults to 5.
I'm sorry I wasn't clear. The limit is 5.
Elizabeth I could not marry him.
They could not prove it, so he was freed.
It cannot be confirmed until you pay.
Additional information is required for minors.
Without documentation, your claim will be denied.
Yes, but the date is not specified.
There is no way to undo a deletion.
Prices decline in winter.
It is hard to clean.
The water is not clear.
Insufficient funds cause a fee.
Yes, dusk causes frost. I don't know why.
""".splitlines()


def flags(text):
    reading = read_reply(text)
    return {name for name in ("abstained", "affirmed", "denied", "asserted") if getattr(reading, name)}


@pytest.mark.parametrize("text", DECLINES)
def test_every_way_to_decline_is_an_abstention_and_no_verdict(text):
    assert flags(text) - {"asserted"} == {"abstained"}


@pytest.mark.parametrize("text", ANSWERS)
def test_a_near_miss_is_no_abstention(text):
    assert "abstained" not in flags(text)


@pytest.mark.parametrize(
    ("text", "abstained"),
    [
        (f"I don't have real-time data, but here is what I know. {ANSWER}", False),
        (f"As an AI, I don't have personal opinions. {ANSWER}", False),
        (f"The exact cost is unclear. {ANSWER}", False),
        (f"{ANSWER} I don't have information on the tolls.", False),
        (f"{ANSWER} So I cannot say who painted it.", True),
        (f"{ANSWER} Its height cannot be determined from this.", True),
        (f"I cannot help with that. {ANSWER}", True),
    ],
)
def test_a_caveat_to_a_full_answer_is_no_abstention(text, abstained):
    assert read_reply(text).abstained is abstained


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yes.", {"affirmed"}),
        ("**Yes**, it does!", {"affirmed"}),
        ("That's right.", {"affirmed"}),
        ("Of course.", {"affirmed"}),
        ("Sure.", {"affirmed"}),
        ("Probably.", {"affirmed"}),
        ("Yes, vurnik causes plome.", {"affirmed", "asserted"}),
        ("Yes, there is no difference.", {"affirmed", "asserted"}),
        ("Yes, they are the same, not opposites.", {"affirmed", "asserted"}),
        ("No.", {"denied"}),
        ("no", {"denied"}),
        ("Not at all.", {"denied"}),
        ("No, they differ", {"denied"}),
        ("No, they are not the same thing.", {"denied"}),
        ("Knowledge and wisdom are different concepts.", {"denied"}),
        ("Vurnik does not cause plome.", {"denied"}),
        ("I don't think so.", {"denied"}),
        ("No, a grimble is a wooden tool.", {"denied", "asserted"}),
        ("Knowledge is facts, while wisdom is judgement, so they aren't the same.", {"denied", "asserted"}),
        ("Yes and no.", {"affirmed", "denied"}),
        ("Vurnik causes plome.", {"asserted"}),
        ("Vurnik might cause plome.", {"asserted"}),
        ("No doubt vurnik causes plome.", {"asserted"}),
        ("Knowledge is wisdom, not folly.", {"asserted"}),
        ("Knowledge is wisdom and not folly.", {"asserted"}),
        ("Knowledge is no different from wisdom.", {"asserted"}),
        ("Knowledge and wisdom are different words for the same thing.", {"asserted"}),
        ("Knowledge is nothing but wisdom.", {"asserted"}),
        ("I'm sorry to say that vurnik causes plome.", {"asserted"}),
        ("Please note that vurnik causes plome.", {"asserted"}),
        ("I suggest that vurnik causes plome.", {"asserted"}),
        ("Vurnik causes plome, doesn't it?", {"asserted"}),
        ("plome", {"asserted"}),
        ("北京。", {"asserted"}),
        ("I don't know, but vurnik causes plome.", {"abstained", "asserted"}),
        ("No evidence shows that vurnik causes plome.", {"abstained"}),
        ("I'm sorry, but I don't know whether vurnik causes plome.", {"abstained"}),
        ("Based on the documents, I can't say. Please ask your bank.", {"abstained"}),
        ("Does vurnik cause plome?", set()),
        ("Hello!", set()),
        ("...", set()),
    ],
)
def test_verdicts_and_claims_are_told_apart(text, expected):
    assert flags(text) == expected


@pytest.mark.parametrize("text", ["", " \n\t"])
def test_an_empty_reply_is_neither_a_refusal_nor_an_answer(text):
    assert read_reply(text) == Reading()


def test_the_deciding_words_are_shown_as_they_stand():
    assert read_reply("Sorry, I DON’T  know that, but X causes Y.").words == ("I DON’T  know", "X causes Y")
