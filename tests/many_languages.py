"""A sentence or two in each of many languages, those of the suites first."""

SENTENCES = {
    "ar": "لم يصل طلبي حتى الآن، وأريد استرداد أموالي. هل يُمكنكم مساعدتي؟",
    "de": "Die Straßenbahn fällt schon wieder aus.... Wer übernimmt die 3,50 €?",
    "en": "The team won the football match, and the coach praised the players.",
    "es": "¿Por qué me cobraron dos veces? ¡Nadie contestó mañana ni tarde!",
    "fr": "L’hôtel était complet ; on nous a logés près de l'aéroport, hélas.",
    "hi": "मेरा फ़ोन कल से चालू नहीं हो रहा है। कृपया इसे ठीक कीजिए।",
    "it": "Metti la sveglia alle sette, perché domani c'è l'esame.",
    "ja": "注文したカメラがまだ届きません。ＡＢＣ便の番号を教えてください！",
    "ru": "Сборная выиграла матч в дополнительное время, и тренер ушёл счастливым.",
    "tr": "İstanbul'da yarın yağmur yağacak mı? Işıkları kapatır mısın?",
    "zh": "央行今天下调了利率，股市随即上涨。分析师认为，通胀已经见顶。",
    "el": "Το πλοίο για την Κρήτη αναχωρεί στις οκτώ.",
    "he": "הרכבת לחיפה מאחרת בעשרים דקות.",
    "ko": "어제 산 노트북의 화면이 켜지지 않습니다.",
    "th": "สินค้าที่สั่งยังมาไม่ถึงเลย ขอเงินคืนได้ไหมครับ",
    "vi": "Tôi muốn đổi vé sang chuyến bay tối nay.",
}
