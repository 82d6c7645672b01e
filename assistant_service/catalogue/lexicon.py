"""Words that belong to no one tool: symptoms, and the signs of whether a question is about this machine at all."""

SHARED = {
    "slow": """slow, slowdown, slowness, sluggish, lag, laggy, stutter, choppy, janky, crawl, chug, bogged,
    struggling, molasses, snail, potato, dragging, grinding, hitching, speed up, speed it|this|things up,
    take forever|ages, not as fast|snappy, feel heavy, delay, lento, lenta, lentitud, lentisimo, ralentiza, tortuga,
    tirones, a pedales, arrastra, traba, lagea, laguea, lageado, pesado, pesada, tarda mucho|muchisimo|demasiado,
    acelerar, mas rapido, treacle, syrup, glacial, unusable, lethargic, an eternity,
    take + forever|ages|eternity|years, run + like garbage|crap|trash|shit|a dog, poor|bad|terrible performance,
    used to be + fast|snappy|quick, wait + forever|ages, not keeping up, keep up, jerky, jittery, stall,
    trompicones, a saltos, le cuesta, tarda + eternidad|siglo|monton|abrir|responder, demora + abrir|responder,
    va fatal|mal, anda mal|fatal, take + seconds + tab|tabbing|switch|click|open, carreta, wading|wade + mud|molasses,
    second|seconds late|behind,
    se atasca, atora, alenta, slideshow, input delay|lag,
    delay + typing|keypress|key|click""",
    "frozen": """freeze, froze, frozen, hang, hung, unresponsive, not|stop responding, lock up, lockup, locked up,
    seize, to a halt, congela, congelo, cuelga, colgado, colgo, tilda, tildo, pilla, no responde, se bloquea,
    se pega, pegado, stuck, wedged, hard reset|reboot, cuelgue, se queda + parado|parada|quieto|tieso,
    deja de responder, se para, se frisa, freezea""",
    "hot": """hot, heat, overheat, warm, toasty, burning, cooking, scorching, boiling, melting, roasting, on fire,
    furnace, toaster, heater, fry an egg, caliente, calienta, calentando, calor, recalienta, sobrecalienta,
    sobrecalentamiento, calentamiento, quema, ardiendo, arde, hirviendo, horno, estufa, fry, burn, cook,
    bake + laptop|cpu, sizzling, sauna, lava, radiator, blazing, quemando, tostadora, plancha, freir, scalding,
    searing, piping, hierve""",
    "noisy": """fan, loud, noisy, noise, whirring, roaring, jet engine,
    like a jet|plane|helicopter|vacuum|hairdryer, taking off, ventilador, cooler, ruido, ruidoso, turbina,
    como|parece un avion, leaf blower, blower, hair dryer, vacuum cleaner, whine, screaming, howling, buzzing,
    rattling, spinning up, zumbido, zumba, aspiradora, secador, despegar, take off""",
    "greedy": "resource, recursos, hog, heaviest, hungriest, heavy app|program|process, consume mas, mas consume",
    "bytes": "gb, gib, gig, giga, gigabyte, mb, mib, megas, megabyte, tb, terabyte",
    "eating": """eat, ate, hog, chew, gobble, guzzle, swallow, devour, suck, munch, consume, use, take, hold, leak,
    come, comio, chupa, traga, devora, gasta, usa, acapara""",
    "machine": """computer, laptop, pc, machine, desktop, system, box, rig, notebook, workstation, thinkpad,
    macbook, lappy, linux, arch, ubuntu, debian, fedora, hornero, horneroos, this thing, ordenador, computadora,
    computador, compu, portatil, equipo, maquina, sistema, escritorio, cacharro, la lap, el ordena, comp,
    chromebook, ultrabook, netbook, distro, manjaro, mint, cachyos, endeavouros, ordenata""",
    "software": """app, application, program, browser, firefox, chrome, chromium, brave, electron, steam, discord,
    slack, zoom, teams, spotify, youtube, vscode, docker, terminal, hyprland, niri, gnome, kde, plasma, sway,
    waybar, mouse, cursor, keyboard, typing, scrolling, tabs, hdmi, usb, bluetooth, blender, gimp, libreoffice, vlc,
    obs, download, reboot, suspend, login, sudo, root, gb, gib, gigs, gigas, mb, idle, compile, aplicacion,
    programa, navegador, raton, teclado, pestanas, descarga, reiniciar, videollamada, video call, @bytes, vm,
    virtual machine, editor, ide, nautilus, dolphin, thunar, thunderbird, telegram, signal desktop, webcam,
    alt tab, touchpad, trackpad,
    screen, window, folder, directory, file, shell, bash, kernel, cpu, gpu, npm, node, java,
    python, cargo, gcc, build, gaming, browsing, background, startup, settings, pantalla, ventana, carpeta, archivo,
    fichero, jugar, juego, segundo plano, puntero, pointer, intellij, pycharm, eclipse ide, android studio,
    baloo, tracker miner, indexer, ollama, qemu, virtualbox, podman, printer, impresora, dock, meet""",
}

# Subjects that have a memory, a battery, a temperature or a network of their own.
OTHER_SUBJECTS = """human, brain, muscle, body, fever, doctor, patient, baby, child, children, kid, grandma,
    grandmother, grandpa, grandfather, mom, mother, dad, father, wife, husband, girlfriend, boyfriend, boss,
    childhood, age, elderly, dementia, alzheimer, exam, study, sleep better, diet, vitamin, workout, exercise, gym,
    blood, knee, spine, herniated, slipped, skin care, hair, forget, remember names|things, memorize,
    memory foam|lane, short|long term, improve + memory, dog, cat food, my cat, horse, sheep, goat, animal, plant,
    tree, garden, car, truck, bike, bicycle, motorcycle, tesla, vehicle, tire, dodge, traffic, train, bus,
    flight to, airline, airport, hotel, restaurant, cafe, customer, postal, military, church, phone, iphone,
    my|mi|an|un android, smartphone, ipad, tablet, tv, television, xbox, playstation, ps5, nintendo,
    smartwatch, camera, drone,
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
    libro, fiesta, boda, cumpleanos, correos, envio, sociales, velocidad del sonido, accident, injury, stroke,
    concussion, anxiety, stress, pregnant, heart, stomach, throat, ears, metabolism, people, person, friend,
    neighbour, neighbor, coworker, employee, student, teacher, school, college, turtle, cow, fish, salmon,
    bird feeder|watching, elephant, goldfish, rabbit, engine oil, brakes, boat, ship, rocket, scooter, lawn, mower,
    kettle, stove, grill, boiler, thermostat, air conditioner|conditioning|fryer, remote control, kindle, alexa,
    roomba, garlic, milk, cheese, fruit, vegetables, leftovers, cookies, popcorn, pepper, spicy, desert, ocean,
    lake, river, mountain, volcano, city, country, beach, vacation, holiday, suitcase, luggage, backpack,
    shelf, locker, waiter, mail, usps, ups, dhl, insurance, loan, mortgage, rent, wage, inflation, business,
    company, startup idea|founder|funding, marketing, sales, hiring, visa, passport, legal, lawyer, police,
    politics, empire, king, roman, song, album, singer, actor, anime, netflix show, wow, skyrim, pokemon, dnd,
    chess, paint, clothes, shirt, dress, logarithm, log base|cabin, algebra, statistics, probability, metric,
    sentence, grammar, persona, gente, amigo, vecino, escuela, colegio, corazon, estomago, conejo, pescado, leche,
    fruta, barco, playa, ciudad, pais, vacaciones, maleta, mochila, camarero, del|el bar, empresa, negocio,
    seguro de, cancion, cantante, tocar la, ropa, aire acondicionado, microondas, freidora, cats, sloth, fox, lion,
    bear, bee, lamb, roast + at|beef|pork, beef, pork, turkey, oil, aceite, my|apple watch, weekend, going to be,
    strike, professional, landlord, tengo mucho|tanto calor, tengo calor|frio, im|am hot|cold|warm,
    i feel hot|cold|warm|slow|sluggish, mi tia|tio|hermano|hermana, uncle, aunt, brother, sister, my son, daughter,
    roommate, flatmate, partner, toddler"""

# Asking for something to be made or chosen, whatever it is about.
OTHER_TASKS = """write a|an|me|some, poem, haiku, joke, story, essay, lyrics, riddle, recipe, translate, synonym,
    rhyme, spell, pronounce, invented, founded, who was|wrote|won|made|created|sang, who is the, history of,
    capital of, buy, purchase, cheap, price, how much + cost, recommend, best + for|under|budget, implement,
    in python|java|javascript|rust|c|sql|css|react|excel, algorithm, regex, homework, escribe un|una, escribeme,
    poema, chiste, cuento, ensayo, receta, traduce, traducir, sinonimo, invento, quien es|fue|gano|creo|escribio,
    historia de|del, capital de, comprar, compro, barato, precio, cuanto cuesta, recomienda, recomiendas,
    recomiendame, en python|java|javascript|excel, cual es el|la mejor, which|what is the best, whats the best,
    who make|sing|play|direct, expensive, caro, que + conviene"""

# Asking how things are in general, unless the question also says whose.
GENERAL = """what is|are a|an, whats a|an, how does|do + work, difference between, define, definition, meaning of,
    stand for, explain + work|concept,
    explain + to me, in general, pros and cons, vs, versus, tutorial, que es un|una|el|la,
    que son, como funciona, diferencia entre, para que sirve, definicion, significado, what does a|an"""
HOW_TO = "how do|can|would|should i|you, how to, como puedo|se|hago|instalo, install a|the, set up, instalar"
OWN_MACHINE = """my|this|the|mi|este|esta|el|la computer|laptop|pc|desktop|notebook|ordenador|computadora|compu|
    portatil, my|this|mi|este|esta machine|system|rig|box|thinkpad|maquina|sistema"""
PERSONAL = "my, mine, me sale, i, im, ive, this, here, now, current, mi, mis, tengo, estoy, este, esta, aqui, ahora"
COMPLAINT = """not, no, nothing, cant, cannot, wont, doesnt, dont, isnt, stop, keep, so, too, suddenly, always,
    again, broke, broken, fail, problem, issue, error, wrong, help, fix, sucks, nada, muy, demasiado, siempre, deja,
    dejo, falla, problema, mal, ayuda, roto, tan, tanto, tanta"""

# What has a version or is installed, and is no package.
NOT_NAMES = "it, os, kernel, nucleo, bios, uefi, firmware, driver, ram, memory, ssd, gpu, theme, tema, update, windows"

# Words that give no subject away. The rest of a question about this machine is mostly made of them.
EVERYDAY = """
    abierta abierto abnormal abnormally about above abrir abro absolutely aca acaba acabo acceptable account across
    acting acts actual actually actualmente add ademas adonde after afternoon again against ages ago ahora ahorita
    alert algo alguien algun alguna alguno all allow almost alone along already also alta although alto always amount
    and anda andar annoying anoche another ante antes any anybody anymore anyone anything anyway anywhere aparece
    apenas apparently appear apply approx aquel aqui archivo are arent around arreglar arreglo asi ask assistant atm
    attempt aun aunque averigua away awful awfully ayer ayuda ayudame ayudar back backup bad badly baja bajo bar barely
    basically bastante became because become been before began begin behave behind being believe below best better
    between bien big biggest bit blast block blow both bother bottleneck bottom break breakdown brief bring bro broke
    bruh buena bueno bug bunch but button buttons cada cae caen call calls came can cannot cant capacity care case casi
    causa cause cayo cerrar certain change che checa checar check chequear choke cierto cinco clear click clicking
    close closed closing come coming command como compared complain complaining completamente complete completely
    comprobar comprueba con condition config configured confirm constant constantemente constantly consumer continue
    contra cool copy correct corta cosa cosas could couldnt couple coz crap crazy create creo critical cual cuales
    cualquier cuando cuanta cuantas cuanto cuantos cuatro culprit curious current currently cut cuyo cuz daily dame
    damn dan das day days dead deal debe deberia decent decir decirme default degrade deja dejo del demasiada demasiado
    dentro desde despues destination detail detect detecta determine device dia dias dice did didnt diez different
    digame dijo dime dio directory disable display does doesnt doing donde done dont dos down drop dude due dunno dura
    durante during dying each early easily eat eight either ella ellos else empezo empieza empty enable end enough
    ensename entera entero entire entonces entre entro era eres esa esas ese eso esos esta estaba estado estamos estan
    estar estas este esto estos estoy even evening ever every everyone everything exact exactly exagerado except
    excesivo excessive excessively exist expect explain explica extra extrano extremely fall falta far fast fatal favor
    feel feels fell felt few figure fijate file fill finally find fine finish first five fix flaky flat folder for
    forever forma found four freaking fresh from front fuck fue fuera fuerte full fully funciona further game gasta
    gave general get gets getting gimme give glitch gobble goes going gone gonna good got gotten gracias grande great
    grow guess habia hace hacer hacia haciendo had hagas hago half han handle happen happy hard hardly has hasnt hasta
    have havent having hay haz hazme healthy heavy hecho heck hell hello help here hey high higher highest hit hizo hmm
    hola hold honestly hora horas horrible hour hours how however hows hoy hubo huge hungry idea identify idk ido igual
    ill immediately incredibly indica indicame info inicia input insane insanely inside inspect instead intermittently
    into investigate isnt issue its itself ive juego jugando junto just keep keeps kept key keypress keys kick kind
    kinda know lado lap large las last late lately latest launch least leave left lemme less let letters level life
    like likely limit list literally little live llamada llega llego llenando lleva load loads local locate lol long
    longer look looks los lose losing lost lot lots low lower lowest luego lunch mad made main make mal mala malo
    manage manana manera many mas massive matter max maximo may maybe mayor mean media meeting mejor menos menu mes
    message middle mientras might mine minimo minute minuto minutos mira mirar mis misma mismo miss moment momento
    monitor month months monton more morning most mostly mostrar move much mucha muchas muchisimo mucho muchos muerto
    muestra muestrame muestre murio music must muy myself nada nadie name near nearly necesita necesito need never new
    next nice night ningun ninguna nivel nobody noche none nonstop normal normally nos not nota nothing notice
    noticeably notification noto now nowadays nueva nueve nuevo number nunca nuts occasionally ocho ocurre odd off
    offender often ok okay old omg once one only onto open opening opens other otra otro our out output over overall
    overnight overview own oye pantalla para parece part pasa pasando paso past peek people per percent percentage
    perform periodically pero pesimo pick piece place play please plenty pls plug plz poca pocas poco pocos podes
    podria podrias point pone poner poor pop popup por porcentaje porfa porque possible presently pretty previous
    probably problema project pronto proper properly puede puedes puedo pues puesto pull puso put que queda quedo
    question quick quickly quien quiero quisiera quite ran random randomly rapida rapido raro rate rather rato ratos re
    reach read reading ready real really realmente reason recent recien recognize record refuse regular remain
    remaining remove repente report respond responsible rest resta restante result reventando reventar revisa revisar
    ridiculous ridiculously right rn room roughly run rundown running saber sabes safe said sale salio same say saying
    says screen sea second see seem seemingly seems seen segun segundos seis select semana send ser serious seriously
    session set setting setup several sheet shit short shorter should show shown shows siempre siento siete sign sigue
    simple sin since single sino sirve sit situation six size slightly small snapshot sobre sola solo solucionar some
    somebody somehow someone something sometimes somewhat somewhere son soon sorry sort source spare speed spend spike
    spin spinning stable stall start started starts state stats status stay still stop stopped stream streaming stuck
    stuff sube such suck sudden suddenly suena suficiente suggest summary sup super supposed sure sus swallow take
    taken tal talk tambien tampoco tan tanta tantas tanto tantos tarde tardo tell tells ten tener tenes tengo tenia
    terrible terribly test than thank that thats the their them then there theres these they thing think this tho those
    though thought three through tiempo tiene tilt time tiny tipo toda todavia today todo together told ton tonight
    tons too took top tope total totally touch trabajando track traga tras tres try turn twenty twice two type ugh
    ultima ultimamente ultimo ultra una unable unbearably under understand unexpected unless uno unos unreasonable
    until unusable unusual upon usa usable usage usando usar use used user uses using uso usual usually utiliza value
    van veces veinte veo ver verdad verify very vez vida video videos viendo viene vienen view voice volvio voy vuelve
    wait wake wanna want warn warning was wasnt waste watch way weak wear week weeks well went were what whatever whats
    when whenever where wheres whether which while whilst who whole whos why wifi will window wise with within without
    woke wonder wondering wont work worn worried worse worst would wrong wtf ya yeah year yes yesterday yet yo you your
    zero till til toward towards beyond via otherwise whereas despite besides meanwhile
    failure denied invalid unknown missing aborted terminated unsupported operation permission resource request
    response context exception reported detected exceeded occurred requested retry temporarily unavailable
    mornings lunchtime midnight afterwards earlier awhile anyhow alright cheers mate buddy guys folks yall lmao fml smh
    tbh imo btw bloody darn frickin friggin stupid dumb silly wicked hella mega bonkers
    acaso aparte encima enseguida siquiera anteayer madrugada finde boludo wey guey
    avisa aviso alcanza levanta tira salta queja anuncia underside underneath side edge zilch nil squat
    vaina joder mierda carajo onda pibe posta vale oiga disculpa perdon buenas buenos
"""
