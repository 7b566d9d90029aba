"""The words that the NatCat authors score for each class of each task, in class order."""

_NAMES = {
    "agnews": "world; sports; business; science technology",
    "dbpedia": (
        "company; educational institution; artist; athlete; politician; transportation; "
        "building; nature; village; animal; plant; album; film; written work"
    ),
    "yahoo": (
        "society culture; science mathematics; health; education reference; computers internet; "
        "sports; business finance; entertainment music; family relationships; politics government"
    ),
    "20newsgroups": (
        "atheist christian atheism god islamic; graphics image gif animation tiff; "
        "windows dos microsoft ms driver drivers card printer; "
        "bus pc motherboard bios board computer dos; mac apple powerbook; "
        "window motif xterm sun windows; sale offer shipping forsale sell price brand obo; "
        "car ford auto toyota honda nissan bmw; bike motorcycle yamaha; baseball ball hitter; "
        "hockey wings espn; encryption key crypto algorithm security; "
        "circuit electronics radio signal battery; doctor medical disease medicine patient; "
        "space orbit moon earth sky solar; christian god christ church bible jesus; "
        "gun fbi guns weapon compound; israel arab jews jewish muslim; gay homosexual sexual; "
        "christian morality jesus god religion horus"
    ),
    "emotion": "anger; disgust; fear; guilt; joy; love; no emotion; sadness; shame; surprise",
    "sst2": "Negative; Positive",
    "yelp2": "Negative; Positive",
    "amazon2": "Negative; Positive",
    "nytimes": (
        "new england; real estate; news; britain; theater; new york and region; "
        "music theater and dance; your money; russia; iran; art and design; golf; candidates; "
        "campaign 2008; new york yankees; israel; pro basketball; healthcare; technology; "
        "media entertainment and publishing; family; manufacturing operations and logistics; "
        "banking finance and insurance; obituaries; california; media and advertising; health; "
        "travel; art; weddings and celebrations; legal; russia and the former soviet union; "
        "the city; asia; law enforcement and security; business; week in review; magazine; "
        "florida; plays; marketing advertising and pr; new jersey; international; long island; "
        "news and features; contributors; texas; style; west; education; sports; midwest; "
        "sunday travel; north america; asia pacific; science; book reviews; united states; "
        "westchester; editorials; middle east; markets; south; new york; china; addenda; "
        "medicine and health; europe; central and south america; movies; music; road trips; "
        "technology telecommunications and internet; washington d.c.; washington; baseball; "
        "new york city; arts; books; corrections; iraq; hockey; africa; japan; dance; "
        "government philanthropy and ngo; pro football; fashion and style; connecticut; germany; "
        "hospitality restaurant and travel; reviews; fashion beauty and fitness; food and wine; "
        "letters; usa; france; home and garden; americas; mid atlantic"
    ),
    "comment": (
        "team; player criticize; audience; sentiment; coach pos; team cav; player praise; "
        "team war; game expertise; game observation; refs pos; refs; stats; commercial; "
        "player humor; sentiment neg; injury; refs neg; feeling; sentiment pos; coach neg; "
        "player; commentary; play; coach; game praise; communication; teasing"
    ),
    "situation": (
        "water supply; search rescue; evacuation; medical assistance; "
        "utilities energy or sanitation; shelter; crime violence; regime change; food supply; "
        "terrorism; infrastructure; out of domain"
    ),
}

LABEL_NAMES = {task: names.split("; ") for task, names in _NAMES.items()}
