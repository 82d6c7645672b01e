"""Words that belong to no one tool: symptoms, and the signs of whether a question is about this machine at all."""

SHARED = {
    "slow": """slow, slowdown, slowness, sluggish, lag, laggy, stutter, choppy, janky, crawl, chug, bogged,
    struggling, molasses, snail, potato, dragging, grinding, hitching, speed up, speed it|this|things up,
    take forever|ages, not as fast|snappy, feel heavy, delay, lento, lenta, lentitud, lentisimo, ralentiza, tortuga,
    tirones, a pedales, arrastra, traba, lagea, laguea, lageado, pesado, pesada, tarda mucho|muchisimo|demasiado,
    acelerar, mas rapido""",
    "frozen": """freeze, froze, frozen, hang, hung, unresponsive, not|stop responding, lock up, lockup, locked up,
    seize, to a halt, congela, congelo, cuelga, colgado, colgo, tilda, tildo, pilla, no responde, se bloquea,
    se pega, pegado""",
    "hot": """hot, heat, overheat, warm, toasty, burning, cooking, scorching, boiling, melting, roasting, on fire,
    furnace, toaster, heater, fry an egg, caliente, calienta, calentando, calor, recalienta, sobrecalienta,
    sobrecalentamiento, calentamiento, quema, ardiendo, arde, hirviendo, horno, estufa""",
    "noisy": """fan, loud, noisy, noise, whirring, roaring, jet engine,
    like a jet|plane|helicopter|vacuum|hairdryer, taking off, ventilador, cooler, ruido, ruidoso, turbina,
    como|parece un avion""",
    "greedy": "resource, recursos, hog, heaviest, hungriest, heavy app|program|process, consume mas, mas consume",
    "machine": """computer, laptop, pc, machine, desktop, system, box, rig, notebook, workstation, thinkpad,
    macbook, lappy, linux, arch, ubuntu, debian, fedora, hornero, horneroos, this thing, ordenador, computadora,
    computador, compu, portatil, equipo, maquina, sistema, escritorio, cacharro, la lap, el ordena""",
    "software": """app, application, program, browser, firefox, chrome, chromium, brave, electron, steam, discord,
    slack, zoom, teams, spotify, youtube, vscode, docker, terminal, hyprland, niri, gnome, kde, plasma, sway,
    waybar, mouse, cursor, keyboard, typing, scrolling, tabs, hdmi, usb, bluetooth, blender, gimp, libreoffice, vlc,
    obs, download, reboot, suspend, login, sudo, root, gb, gib, gigs, gigas, mb, idle, compile, aplicacion,
    programa, navegador, raton, teclado, pestanas, descarga, reiniciar, videollamada, video call""",
}

# Subjects that have a memory, a battery, a temperature or a network of their own.
OTHER_SUBJECTS = """human, brain, muscle, body, fever, doctor, patient, baby, child, children, kid, grandma,
    grandmother, grandpa, grandfather, mom, mother, dad, father, wife, husband, girlfriend, boyfriend, boss,
    childhood, age, elderly, dementia, alzheimer, exam, study, sleep better, diet, vitamin, workout, exercise, gym,
    blood, knee, spine, herniated, slipped, skin care, hair, forget, remember names|things, memorize,
    memory foam|lane, short|long term, improve + memory, dog, cat food, my cat, horse, sheep, goat, animal, plant,
    tree, garden, car, truck, bike, bicycle, motorcycle, tesla, vehicle, tire, dodge, traffic, train, bus,
    flight to, airline, airport, hotel, restaurant, cafe, customer, postal, military, church, phone, iphone,
    android, smartphone, ipad, tablet, tv, television, xbox, playstation, ps5, nintendo, smartwatch, camera, drone,
    fridge, freezer, the|my oven, microwave, washing, dishwasher, coffee, ceiling, kitchen, bedroom, living room,
    bathroom, closet, garage, apartment, house, wall, furniture, sofa, shower, water, tea, soup, chicken, meat,
    steak, pasta, pizza, bread, cake, rice, food, sauce, bake, cooker, wine, beer, weather, forecast, outside,
    tomorrow, rain, summer, winter, climate, sun, moon, mars, planet, earth, galaxy, universe, nasa, astronaut,
    outer space, solar, nuclear, atom, physics, chemistry, biology, math, sphere, cylinder, cube, triangle,
    equation, fahrenheit, speed of light|sound, immune, nervous, digestive, economy, stock, shares, market, bank,
    credit card, tax, salary, job interview, resume for, career, linkedin, social, neural, election, president,
    government, war, news, court, football, soccer, basketball, league, team, band, guitar, piano, drum, concert,
    movie, film, novel, book, theme park, party, wedding, birthday, hiking, shoes, leather, winter boots, parcel,
    amazon, fedex, shipping, delivery, driving, license, licence, uber, taxi, parking, electricity bill,
    power outage|plant|grid, minecraft + craft, diary, journaling, humano, humana, cerebro, cuerpo, fiebre, medico,
    bebe, nino, nina, hijo, abuela, abuelo, mama, mi madre, padre, novia, novio, jefe, infancia, examen, estudiar,
    dieta, ejercicio, hernia, mejorar + memoria, perro, gato, caballo, planta, jardin, coche, carro, el|mi|del auto,
    moto, bicicleta, camion, trafico, tren, vuelo, restaurante, cliente, telefono, movil, celular, tele, televisor,
    reloj, nevera, heladera, lavadora, cafetera, el|del|al horno, techo, cocina, habitacion, armario, pared, agua,
    sopa, pollo, carne, arroz, comida, vino, clima, afuera, manana, verano, invierno, hace calor|frio,
    temperatura hace, sol, luna, marte, planeta, tierra, universo, espacio exterior, fisica, esfera, cilindro, cubo,
    economia, banco, acciones, impuesto, noticias, gobierno, guerra, futbol, guitarra, concierto, pelicula, novela,
    libro, fiesta, boda, cumpleanos, correos, envio, sociales, velocidad del sonido"""

# Asking for something to be made or chosen, whatever it is about.
OTHER_TASKS = """write a|an|me|some, poem, haiku, joke, story, essay, lyrics, riddle, recipe, translate, synonym,
    rhyme, spell, pronounce, invented, founded, who is|was|wrote|won|made|created, history of, capital of, buy,
    purchase, cheap, price, how much + cost, recommend, best + for|under|budget, implement,
    in python|java|javascript|rust|c|sql|css|react|excel, algorithm, regex, homework, escribe un|una, escribeme,
    poema, chiste, cuento, ensayo, receta, traduce, traducir, sinonimo, invento, quien es|fue|gano|creo|escribio,
    historia de|del, capital de, comprar, compro, barato, precio, cuanto cuesta, recomienda, recomiendas,
    recomiendame, en python|java|javascript|excel"""

# Asking how things are in general, unless the question also says whose.
GENERAL = """what is|are a|an, whats a|an, how does|do + work, difference between, define, definition, meaning of,
    stand for, explain + work|concept, in general, pros and cons, vs, versus, tutorial, que es un|una|el|la,
    que son, como funciona, diferencia entre, para que sirve, definicion, significado"""
OWN_MACHINE = """my|this|the|mi|este|esta|el|la computer|laptop|pc|desktop|notebook|ordenador|computadora|compu|
    portatil, my|this|mi|este|esta machine|system|maquina|sistema"""
PERSONAL = "my, mine, me sale, i, im, ive, this, here, now, current, mi, mis, tengo, estoy, este, esta, aqui, ahora"
COMPLAINT = """not, no, nothing, cant, cannot, wont, doesnt, dont, isnt, stop, keep, so, too, suddenly, always,
    again, broke, broken, fail, problem, issue, error, wrong, help, fix, sucks, nada, muy, demasiado, siempre, deja,
    dejo, falla, problema, mal, ayuda, roto, tan, tanto, tanta"""

# Words that give no subject away. The rest of a question about this machine is mostly made of them.
EVERYDAY = """
    about above abnormal absolutely acceptable account across actually add after afternoon again against ages ago all
    allow almost alone along already also although always amount and annoying another any anybody anymore anyone
    anything anyway anywhere apparently appear apply are arent around ask assistant attempt away awful awfully back bad
    badly bar barely basically became because become been before began begin behave behind being believe below best
    better between big bit blast block blow both bother bottleneck bottom break breakdown brief bring bro broke bug
    bunch but button call came can cannot cant capacity care case cause certain change check choke clear click close
    come coming command compared complain complete completely condition config configured confirm constant constantly
    consumer continue cool copy correct could couldnt couple crap crazy create critical culprit curious current
    currently cut daily damn day dead deal decent default degrade detail detect determine device did didnt different
    directory display does doesnt doing done dont down drop dude due during dying each early easily eat either else
    empty enable disable end enough entire even evening ever every everyone everything exact exactly except exist
    expect explain extra extremely fall far fast feel fell felt few figure file fill finally find fine finish first fix
    flaky flat folder for forever found freaking fresh from front fuck full fully further game gave get give glitch
    gobble goes going gone gonna good got gotten great grow guess had half handle happen happy hard hardly has hasnt
    have havent having heavy heck hell hello help here hey high hit hmm hold honestly horrible hour how however hows
    huge hungry idea idk ill immediately incredibly info input insane insanely inside instead into isnt issue its
    itself ive just keep kept kick kind kinda know lap large last late lately latest launch least leave left less let
    level life like likely limit list little live load local lol long longer look lose losing lost lot low mad made
    main make manage many massive matter max may maybe mean meeting menu message middle might mine minute miss moment
    monitor month more morning most mostly move much must myself name near nearly need never new next nice night nobody
    none nonstop normal normally not nothing notice now number nuts odd off often okay old omg once one only onto open
    other our out output over overall overnight overview own part past people per percent percentage perform pick piece
    place play please pls plug plz point poor pop possible pretty previous probably proper properly pull put question
    quick quickly quite random rate rather reach read reading ready real really reason recent recognize record refuse
    regular remain remove report respond responsible rest result ridiculous ridiculously right room run rundown safe
    said same say screen second see seem seen select send serious seriously session set setting setup several shit
    short should show shown sign simple since single sit situation size small snapshot some somebody somehow someone
    something sometimes somewhere soon sorry sort source speed spend spike spin spinning stable stall start state stats
    status stay still stop stuck stuff such suck sudden suddenly suggest summary super supposed sure swallow take taken
    talk tell terrible terribly test than thank that thats the their them then there theres these they thing think this
    those though thought three through time tiny today together told ton too took top total totally touch try turn
    twice two type ugh unable unbearably under understand unexpected unless until unusable unusual upon usable usage
    use user usual usually value very video view voice wait wake wanna want warn was wasnt waste watch way weak week
    well went were what whatever whats when whenever where wheres whether which while who whole whos why wifi will
    window with within without woke wonder wont work worried worse worst would wrong wtf yeah year yes yesterday yet
    you your zero abrir abro acaba acabo actual actualmente ademas ahora ahorita algo alguien algun alguna alguno alta
    alto anda andar ante antes aparece apenas aqui aca archivo arreglar arreglo asi aun aunque ayer ayuda ayudame baja
    bajo bastante bien buena bueno cada cae casi causa cerrar che chequear cierto como completamente comprobar
    comprueba con constantemente corta cosa creo cual cuales cualquier cuando cuanta cuanto dame debe deberia decir
    decirme deja dejo del demasiada demasiado dentro desde despues detecta dia dice dime donde dos dura durante ella
    ellos empezo empieza entonces entre era eres esa ese eso esta estaba estado estamos estan estar este esto estoy
    explica falta favor forma fue fuera fuerte funciona gasta gracias grande hace hacer hacia hago han hasta hay hecho
    hola hora horrible hoy igual inicia juego junto lado las llamada llega lleva los luego mal mala malo manera mas
    mayor media mejor menos mientras minuto mira mis misma mismo momento mostrar mucha muchisimo mucho muestra
    muestrame muy nada nadie necesita necesito ningun ninguna nivel normal nos nota noto nueva nuevo nunca ocurre otra
    otro oye pantalla para parece pasa pasando paso pero poca poco podria podrias pone poner por porcentaje porfa
    porque problema pronto puede puedes puedo pues puesto que queda quien quiero quisiera rapida rapido rato realmente
    repente resta restante saber sabes sale sea segun semana ser siempre siento sigue sin sirve sobre sola solo son
    sube suena suficiente sus tal tambien tampoco tan tanta tanto tarde tener tengo tenia tiempo tiene tipo toda
    todavia todo traga ultima ultimamente ultimo una uno unos usa usar uso utiliza van veces ver verdad veo vez vida
    volvio voy vuelve
"""
