"""Model-written sentences on everyday subjects. They stand for whatever a classifier is not about.

An encoder's idea of an average text comes from them too, so changing them changes what models learn.
"""

BACKGROUND = """\
Hello there
Good evening
Hi, anybody home?
Thanks a lot
Okay
Yes please
No, not really
Never mind
See you tomorrow
Sorry, wrong number
Hmm, let me think
Are you still there?
What do you mean?
I have no idea
That is hilarious
Well done, everyone
Oh no, not again
Happy birthday, Grandma!
Congratulations on the new baby
Have a lovely weekend
Just testing
Nothing to add
Same as before
Could you say that again?
Who am I talking to?
Do you ever get bored?
What do you like to do for fun?
I am feeling a bit lonely tonight
You are not making any sense
Sing me something cheerful
Will it snow in the mountains this week?
It has been raining since breakfast
The fog lifted around noon
How hot does it get in the desert?
A storm knocked down two trees in our street
When does the sun set in June?
What day of the week is it?
How many weeks are left until spring?
The clocks go forward on Sunday
Wake me before the others leave
When does the museum open?
Is the bakery closed on holidays?
Where is the nearest pharmacy?
How far is it to the coast?
Which bus goes to the old town?
The train was crowded and twenty minutes late
We missed the ferry and slept in the harbour
Find me a quiet hotel near the lake
Do I need a visa to visit Vietnam?
They spent the summer cycling across Portugal
What should I pack for a week of camping?
Parking downtown is impossible on Fridays
My bicycle has a flat tyre
The engine makes a rattling noise uphill
Which second-hand car is the most reliable?
How do I get a motorbike licence?
There are roadworks on the bridge again
How long should I boil an egg?
Stir in the flour and leave the dough to rise
This soup needs more salt
What wine goes with grilled fish?
We ordered two pizzas and a salad
Is there a good noodle bar around here?
She has given up coffee and sugar
Bananas ripen faster in a paper bag
We are out of milk and onions
How do you get a stain out of a wool jumper?
The kitchen tap keeps dripping
He painted the fence green
Which drill is best for brick walls?
The neighbours are having their roof mended
Turn the heating down a little
I cannot find my keys anywhere
Whose turn is it to do the dishes?
When should tomatoes be planted out?
The roses need pruning
There are ants all over the pantry
Our cat sleeps on the radiator
How often should a puppy be walked?
What do hedgehogs eat?
Whales travel thousands of miles each year
Why do birds sing at dawn?
The farmer sold forty sheep at the market
I have had a headache for three days
What helps against a sore throat?
The dentist can see you on Thursday
He broke his wrist skating
How much sleep does a teenager need?
Stretch gently before you start running
She lost five kilos by swimming
Is it safe to take two of these tablets?
I get nervous before speaking in public
My sister is getting married in May
What would be a nice present for a boy of six?
The children built a fort out of cushions
We argued and now he will not talk to me
How do I ask someone out?
Ring your mother when you get there
Let Anna know that I am on my way
Shall we meet for lunch at one?
Dinner is on the table
Their grandfather died last winter
Who won the match last night?
The goalkeeper saved a penalty in extra time
How many players are on a rugby team?
She ran the marathon in under three hours
When are the next Winter Olympics?
Teach me how the knight moves in chess
I finally beat the last level of that game
Put on some quiet piano music
Who wrote that song about the river?
The band is touring again this autumn
How do you tune a guitar?
Is anything good on television tonight?
The film was too long but the ending was beautiful
Which actor played the detective?
Recommend a novel for a long journey
The poem is about losing a friend
The gallery is showing early photographs of the city
That singer has split up with her husband
What does my horoscope say?
I am learning to knit socks
These shoes pinch at the heel
Does this jacket go with brown trousers?
I need a haircut before the party
Which cream is good for dry skin?
What is the capital of Mongolia?
How tall is the highest mountain in Africa?
How many people live in Brazil?
The river floods the valley every spring
When did the Roman Empire fall?
Who invented the printing press?
The treaty ended thirty years of war
The castle was built in the twelfth century
How far away is the moon?
Why is the sky blue?
Water expands when it freezes
Researchers have found a new kind of beetle
How do volcanoes form?
The telescope took pictures of a distant galaxy
Glaciers are melting faster than expected
What is seventeen times twelve?
How many inches make a metre?
Explain the theorem about right-angled triangles
How do you spell necessary?
What does the word ephemeral mean?
How would you say thank you in Japanese?
Write a short story about a dragon
I have an exam on Monday and have not studied
Which university is best for architecture?
The teacher gave us too much homework
School starts again in September
Who is the prime minister of Canada?
Parliament voted against the bill
The election will be held in the autumn
Thousands marched through the capital
What is in the news today?
Police are looking for two men after a robbery
The judge postponed the trial
Do I need a lawyer to write a will?
How do I renew my passport?
Where do I register to vote?
The priest spoke about forgiveness
What is the meaning of life?
Is it ever right to tell a lie?
Share prices fell sharply on Tuesday
Is gold a good investment?
Rents in the city have doubled
How much is my house worth?
The company is opening a factory in Poland
Oil is getting more expensive
How do I start a small business?
I am trying to save for a holiday
Are you hiring at the moment?
Please find my CV attached
How should I prepare for a job interview?
My boss wants the slides by Friday
The meeting has been moved to the third floor
I am out of the office until next week
How much does a nurse earn?
He retired after forty years at the shipyard
We would like to propose a partnership
Can I interview someone for an article?
Follow us for daily offers and prizes
You have been chosen to win a luxury cruise
Which laptop should a student buy?
My phone battery runs down very quickly
How do I connect the speaker to the television?
Make the screen a bit darker
Take a picture of the whiteboard
What is the best language for learning to program?
Someone posted a funny video of a goat
Robots may soon do most warehouse work
Look up the history of the umbrella
Add candles to the list
Note down that the spare key is under the pot
Count backwards from twenty
Pick a number between one and ten
Give me a riddle
Tell me something that I do not know
Open the garage door
Switch off the lamp in the hall
Get me a taxi to the station
Where can I buy firewood?
How much does a piano weigh?
Where can I recycle old paint?
I would like to volunteer at the shelter
The library is lending out tools now
What is the best spot for fishing nearby?
We walked along the beach and collected shells
The room smelled of smoke and oranges
She looked out of the window and said nothing
It was a long and rather ordinary day
Everything has its price, as they say
The blue one is slightly bigger than the red one
Several people were standing near the entrance
Some things are better left as they are
I love this time of year
What a dreadful noise
This is the best day of my life
I am so tired of all this
My name is Peter and I live in Leeds
I am thirty-four years old
Lorem ipsum dolor sit amet
The quick brown fox jumps over the lazy dog
""".splitlines()
